"""NLM's check tags: the headings that are considered for every article, whatever its topic."""

FEMALE = "D005260"
MALE = "D008297"

CHECK_TAGS = frozenset(
    {
        FEMALE,
        MALE,
        "D006801",  # Humans
        "D011247",  # Pregnancy
        "D007231",  # Infant, Newborn
        "D007223",  # Infant
        "D002675",  # Child, Preschool
        "D002648",  # Child
        "D000293",  # Adolescent
        "D055815",  # Young Adult
        "D000328",  # Adult
        "D008875",  # Middle Aged
        "D000368",  # Aged
        "D000369",  # Aged, 80 and over
        "D000818",  # Animals
        "D002415",  # Cats
        "D002417",  # Cattle
        "D002642",  # Chick Embryo
        "D006224",  # Cricetinae
        "D004285",  # Dogs
        "D006168",  # Guinea Pigs
        "D051379",  # Mice
        "D011817",  # Rabbits
        "D051381",  # Rats
        "D049690",  # History, Ancient
        "D049691",  # History, Medieval
        "D049668",  # History, 15th Century
        "D049669",  # History, 16th Century
        "D049670",  # History, 17th Century
        "D049671",  # History, 18th Century
        "D049672",  # History, 19th Century
        "D049673",  # History, 20th Century
        "D049674",  # History, 21st Century
    }
)
