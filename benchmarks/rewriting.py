"""Texts rewritten as people write them. This shares no rule or list with the product, so it can show what those miss."""

import html
import re
from html.entities import codepoint2name

COLUMNS = 70

# Parts of words, US and British. A ^ or a $ ties one to the start or the end of a word.
_PARTS = """^hemo:haemo ^hema:haema ^heme$:haem emia:aemia ^anemic:anaemic ischemic:ischaemic glycemic:glycaemic leukemic:leukaemic
    pediatr:paediatr orthoped:orthopaed anesthe:anaesthe ^etiolog:aetiolog gynec:gynaec ^fecal:faecal ^feces:faeces ^cecum:caecum
    cesarean:caesarean ^nevus:naevus ^edema:oedema ^esophag:oesophag ^estrogen:oestrogen ^estradiol:oestradiol ^estrus:oestrus
    rrhea:rrhoea pnea:pnoea ^celiac:coeliac ^fetal:foetal ^fetus:foetus homeopath:homoeopath maneuver$:manoeuvre tumor$:tumour
    tumors:tumours color$:colour colors:colours colored:coloured behavior:behaviour favor:favour ^labor$:labour ^odor$:odour
    neighbor:neighbour harbor:harbour ^vapor$:vapour center$:centre centers:centres centered:centred fiber:fibre ^liter$:litre
    ^liters:litres ^titer:titre illimeter:illimetre entimeter:entimetre goiter:goitre caliber:calibre ization:isation
    analyze:analyse analyzing:analysing catalyze:catalyse hydrolyze:hydrolyse paralyze:paralyse sulf:sulph labeled:labelled
    labeling:labelling modeling:modelling modeled:modelled signaling:signalling counseling:counselling traveler:traveller
    analog$:analogue analogs:analogues homolog$:homologue catalog$:catalogue defense:defence license$:licence program$:programme
    programs:programmes ^gray:grey ^aging:ageing aluminum:aluminium leukocyt:leucocyt leukopen:leucopen ^mold$:mould
    artifact:artefact judgment:judgement enrollment:enrolment practicing:practising skeptic:sceptic"""
_BRITISH = [
    (re.compile(us.replace("^", r"\b").replace("$", r"\b"), re.I), british)
    for us, british in (pair.split(":") for pair in _PARTS.split())
]
_IZE = re.compile(r"(?<=[a-z]{3})iz(?=(?:e|es|ed|er|ers|ing)\b)")
_SYLLABLE = re.compile("(?<=[a-z][aeiou])(?=[^aeiou][aeiou][a-z])|(?<=[aeiou][^aeiou])(?=[^aeiouh][aeiou][a-z])")


def british(text: str) -> str:
    for us, spelling in _BRITISH:
        text = us.sub(lambda found, new=spelling: new.capitalize() if found[0][0].isupper() else new, text)
    return _IZE.sub("is", text)


def with_markup(text: str) -> str:
    """Entities for all that can have one, italics for long words, subscripts, and a paragraph for each line."""
    text = re.sub(
        r"[^\0-\x7f]",
        lambda found: f"&{codepoint2name.get(ord(found[0]), f'#{ord(found[0])}')};",
        html.escape(text),
    )
    text = re.sub(r"(?<![&\w])[a-z]{11,}\b", r"<i>\g<0></i>", text)
    text = re.sub(r"(?<=[A-Z])[0-9]+\b", r"<sub>\g<0></sub>", text)
    return "".join(f'<jats:p class="text">{line}</jats:p>' for line in text.split("\n"))


def hard_wrapped(text: str) -> str:
    """Lines are filled as a typesetter would: a word is split at its own hyphen, or else between syllables."""
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for word in paragraph.split():
            room = COLUMNS - len(line)
            if len(word) > room:
                head, word = _split(word, room)
                lines.append((line + head).rstrip())
                line = ""
            line += word + " "
        lines.append(line.rstrip())
    return "\n".join(filter(None, lines))


def _split(word: str, room: int) -> tuple[str, str]:
    if "-" in word:
        cut = word.rfind("-", 1, min(room, len(word) - 1)) + 1 if room > 0 else 0
        return word[:cut], word[cut:]
    cuts = [found.start() for found in _SYLLABLE.finditer(word) if found.start() < room]
    return (word[: cuts[-1]] + "-", word[cuts[-1] :]) if cuts and word.rstrip(".,").isalpha() else ("", word)
