-- The lists that cleaning a text needs.

-- Made from Python's html.entities: all the names of HTML 4, and those of HTML 5 that journals use.
CREATE OR REPLACE FUNCTION medline._entities() RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{
    "QUOT":34, "quot":34, "num":35, "percnt":37, "AMP":38, "amp":38, "apos":39, "lpar":40, "rpar":41, "ast":42, "plus":43,
    "comma":44, "period":46, "sol":47, "colon":58, "semi":59, "LT":60, "lt":60, "equals":61, "GT":62, "gt":62, "lsqb":91,
    "rsqb":93, "nbsp":160, "iexcl":161, "cent":162, "pound":163, "curren":164, "yen":165, "brvbar":166, "sect":167, "uml":168,
    "copy":169, "ordf":170, "laquo":171, "not":172, "shy":173, "reg":174, "macr":175, "deg":176, "plusmn":177, "sup2":178,
    "sup3":179, "acute":180, "micro":181, "para":182, "middot":183, "cedil":184, "sup1":185, "ordm":186, "raquo":187,
    "frac14":188, "frac12":189, "frac34":190, "iquest":191, "Agrave":192, "Aacute":193, "Acirc":194, "Atilde":195, "Auml":196,
    "Aring":197, "AElig":198, "Ccedil":199, "Egrave":200, "Eacute":201, "Ecirc":202, "Euml":203, "Igrave":204, "Iacute":205,
    "Icirc":206, "Iuml":207, "ETH":208, "Ntilde":209, "Ograve":210, "Oacute":211, "Ocirc":212, "Otilde":213, "Ouml":214,
    "times":215, "Oslash":216, "Ugrave":217, "Uacute":218, "Ucirc":219, "Uuml":220, "Yacute":221, "THORN":222, "szlig":223,
    "agrave":224, "aacute":225, "acirc":226, "atilde":227, "auml":228, "aring":229, "aelig":230, "ccedil":231, "egrave":232,
    "eacute":233, "ecirc":234, "euml":235, "igrave":236, "iacute":237, "icirc":238, "iuml":239, "eth":240, "ntilde":241,
    "ograve":242, "oacute":243, "ocirc":244, "otilde":245, "ouml":246, "divide":247, "oslash":248, "ugrave":249, "uacute":250,
    "ucirc":251, "uuml":252, "yacute":253, "thorn":254, "yuml":255, "amacr":257, "aogon":261, "Cacute":262, "cacute":263,
    "Ccaron":268, "ccaron":269, "eogon":281, "ecaron":283, "gbreve":287, "imath":305, "Lstrok":321, "lstrok":322, "nacute":324,
    "omacr":333, "odblac":337, "OElig":338, "oelig":339, "rcaron":345, "sacute":347, "scedil":351, "Scaron":352, "scaron":353,
    "umacr":363, "udblac":369, "Yuml":376, "zacute":378, "zdot":380, "Zcaron":381, "zcaron":382, "fnof":402, "circ":710,
    "tilde":732, "Alpha":913, "Beta":914, "Gamma":915, "Delta":916, "Epsilon":917, "Zeta":918, "Eta":919, "Theta":920,
    "Iota":921, "Kappa":922, "Lambda":923, "Mu":924, "Nu":925, "Xi":926, "Omicron":927, "Pi":928, "Rho":929, "Sigma":931,
    "Tau":932, "Upsilon":933, "Phi":934, "Chi":935, "Psi":936, "Omega":937, "alpha":945, "beta":946, "gamma":947, "delta":948,
    "epsi":949, "epsilon":949, "zeta":950, "eta":951, "theta":952, "iota":953, "kappa":954, "lambda":955, "mu":956, "nu":957,
    "xi":958, "omicron":959, "pi":960, "rho":961, "sigmaf":962, "sigma":963, "tau":964, "upsi":965, "upsilon":965, "phi":966,
    "chi":967, "psi":968, "omega":969, "thetasym":977, "upsih":978, "phiv":981, "piv":982, "epsiv":1013, "varepsilon":1013,
    "ensp":8194, "emsp":8195, "thinsp":8201, "hairsp":8202, "ZeroWidthSpace":8203, "zwnj":8204, "zwj":8205, "lrm":8206,
    "rlm":8207, "dash":8208, "hyphen":8208, "ndash":8211, "mdash":8212, "lsquo":8216, "rsquo":8217, "sbquo":8218, "ldquo":8220,
    "rdquo":8221, "bdquo":8222, "dagger":8224, "Dagger":8225, "bull":8226, "hellip":8230, "permil":8240, "prime":8242,
    "Prime":8243, "lsaquo":8249, "rsaquo":8250, "oline":8254, "frasl":8260, "NoBreak":8288, "euro":8364, "image":8465,
    "weierp":8472, "real":8476, "trade":8482, "alefsym":8501, "larr":8592, "uarr":8593, "rarr":8594, "darr":8595, "harr":8596,
    "crarr":8629, "lArr":8656, "uArr":8657, "rArr":8658, "dArr":8659, "hArr":8660, "forall":8704, "part":8706, "exist":8707,
    "empty":8709, "nabla":8711, "isin":8712, "notin":8713, "ni":8715, "prod":8719, "sum":8721, "minus":8722, "lowast":8727,
    "radic":8730, "prop":8733, "infin":8734, "ang":8736, "and":8743, "or":8744, "cap":8745, "cup":8746, "int":8747,
    "there4":8756, "sim":8764, "cong":8773, "ap":8776, "approx":8776, "asymp":8776, "ne":8800, "equiv":8801, "le":8804,
    "leq":8804, "ge":8805, "geq":8805, "lsim":8818, "gsim":8819, "sub":8834, "sup":8835, "nsub":8836, "sube":8838, "supe":8839,
    "oplus":8853, "otimes":8855, "perp":8869, "sdot":8901, "lceil":8968, "rceil":8969, "lfloor":8970, "rfloor":8971,
    "lang":9001, "rang":9002, "loz":9674, "spades":9824, "clubs":9827, "hearts":9829, "diams":9830, "les":10877, "ges":10878,
    "fflig":64256, "filig":64257, "fllig":64258, "ffilig":64259, "ffllig":64260}'::jsonb;
COMMENT ON FUNCTION medline._entities IS 'The code point of each named entity.';

-- Counted in MEDLINE's abstracts: the commonest words that stand before a hyphen more often than they begin a longer word.
CREATE OR REPLACE FUNCTION medline._compound_starts() RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{
    abeta, adp, alpha, amyloid, angiotensin, antibody, antigen, attention, beta, between, blood, bone, brain, calcium, cancer,
    case, chemotherapy, clozapine, colony, community, concentration, contrast, controlled, cost, crispr, cyclin, damage, death,
    decision, dengue, disease, dna, dose, double, drug, dsm, dual, early, egfr, eighty, enzyme, estrogen, evidence, exercise,
    extended, factor, fda, fifty, first, five, fixed, forty, freeze, full, gamma, genome, glucose, gram, guinea, half, hormone,
    hyaline, hypothalamic, hypoxia, ifn, image, immune, inhibitor, insulin, intention, interferon, intermediate, left, ligand,
    light, lipid, long, marrow, matrix, mda, medium, membrane, microbiome, microbiota, microtubule, middle, migraine, mild,
    mitochondria, mitogen, mixed, molecular, morphine, mrna, multiple, nanoparticle, next, nifedipine, ninety, nir, nsaid,
    obesity, obsessive, olanzapine, once, one, open, opioid, parallel, patient, peer, peptide, pituitary, placebo, plaque,
    platelet, platinum, population, progression, protein, proton, pylori, quality, radiation, rate, real, receptor, renin, risk,
    rna, run, self, seventy, short, side, single, site, sixty, steady, structure, surface, sustained, tcr, temperature, tendon,
    tension, therapy, third, thirty, three, thyrotropin, time, tissue, tnf, treatment, triple, tumor, tumour, twenty, twice,
    two, ultrasound, vaccine, voltage, water, well, whole, wild, within, year}'::text[];
COMMENT ON FUNCTION medline._compound_starts IS 'Words after which a hyphen belongs to the text, as in double-blind.';

-- Likewise, those that follow a hyphen more often than they end a longer word.
CREATE OR REPLACE FUNCTION medline._compound_ends() RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{
    acid, acting, activated, adjusted, administered, adrenal, adrenergic, adrenoceptor, alpha, amyloid, analyses, analysis,
    angiotensin, antibody, apoptotic, approved, articular, assisted, associated, barr, based, bearing, being, benefit, beta,
    binding, blind, blinded, blockade, blocker, blockers, blocking, bone, borne, bound, brain, called, cas, cell, chain,
    channel, cholesterol, class, coated, compulsive, concept, containing, control, controlled, converting, cov, ctla, cycle,
    daily, deficient, deficit, defined, delivery, demand, density, dependent, depth, derived, diastolic, dimensional, directed,
    dose, driven, drug, editing, effect, effective, effectiveness, effects, emergent, energy, engineered, enhanced, established,
    esteem, estradiol, exchange, exposed, factor, fat, field, five, focused, four, free, frequency, galactosidase, gamma, grade,
    guided, harm, hifu, hodgkin, hospital, host, income, independent, induced, inducing, infected, infiltrating, inflammatory,
    infrared, insulin, intensity, label, labeled, lasting, length, level, life, ligand, like, limiting, linked, lived, loaded,
    look, lowering, making, masked, matched, mediated, meier, moderate, modified, modifying, molecule, month, mrna, mutant,
    mutated, naive, negative, obese, occurring, oncology, onset, oriented, pcr, performance, pet, phase, pituitary, positive,
    pressure, producing, promoting, pump, quality, receptor, refractory, related, release, releasing, report, reported,
    resistant, resolution, responders, response, responsive, ribose, rich, risk, scale, secretase, sectional, seeking, segment,
    sensitive, seq, seven, severe, shaped, sided, six, small, sparing, specific, square, stage, step, stimulated, stimulating,
    strand, stranded, synuclein, target, targeted, targeting, tau, term, terminal, the, thickness, third, thirds, threatening,
    three, throughput, tissue, tolerated, treat, treated, treating, triggered, tubulin, tumour, two, week, wide, world, year,
    years}'::text[];
COMMENT ON FUNCTION medline._compound_ends IS 'Words before which a hyphen belongs to the text, as in drug-induced.';
