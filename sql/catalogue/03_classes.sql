-- What a class number says of a record: in NLM's classification, the Library of Congress's or Dewey's.

-- These outlines are a model's recollection of the schedules. They are only evidence, which the ranker has learned how far to trust.
CREATE OR REPLACE FUNCTION medline._class_outlines() RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace('{
    "QS": "0 Anatomy; 504 Histology; 604 Embryology; 675 Congenital Abnormalities",
    "QT": "0 Physiology; 34 Biophysics; 36 Biomedical Engineering; 37 Biocompatible Materials; 104 Physiology; 180 Hygiene; 235 Diet;
        250 Physical Fitness; 260 Sports; 261 Sports Medicine; 275",
    "QU": "0 Biochemistry; 26.5 Computational Biology; 27 Biochemistry; 55 Proteins; 58 Nucleic Acids; 60 Amino Acids; 68 Peptides;
        75 Carbohydrates; 85 Lipids; 99; 120 Metabolism; 135 Enzymes; 145 Nutritional Physiological Phenomena; 160 Vitamins;
        300 Cell Biology; 325 Stem Cells; 330 Cell Biology; 450 Genetics; 460 Genomics; 470 Genetics; 550 Genetic Techniques",
    "QV": "0 Pharmacology; 55 Pharmaceutical Preparations; 60; 77 Psychotropic Drugs; 80; 81 Anesthetics; 82; 95 Analgesics; 96;
        150 Cardiovascular Agents; 160; 250 Anti-Infective Agents; 269 Antineoplastic Agents; 270; 350 Anti-Bacterial Agents; 370;
        600 Toxicology; 701 Pharmacy; 744 Chemistry, Pharmaceutical; 752 Pharmacognosy; 766 Plants, Medicinal; 771",
    "QW": "0 Microbiology; 50 Bacteria; 160 Viruses; 180 Fungi; 190; 501 Immunity; 568; 800 Biological Products; 805 Vaccines; 815;
        900 Hypersensitivity",
    "QX": "0 Parasitology; 200 Helminths; 500 Insecta",
    "QY": "0 Clinical Laboratory Techniques; 50 Animals, Laboratory; 90 Chemistry, Clinical; 95 Cytodiagnosis; 100; 400 Hematologic Tests",
    "QZ": "0 Pathology; 42 Drug-Related Side Effects and Adverse Reactions; 45; 50 Genetics, Medical; 53; 200 Neoplasms; 350 Leukemia; 360 Neoplasms",
    "W": "0; 13 Medicine; 18 Education, Medical; 20.5 Research; 21 Health Occupations; 26 Equipment and Supplies; 26.5 Medical Informatics; 27;
        32 Legislation, Medical; 34; 44 Malpractice; 45; 50 Ethics, Medical; 58; 61 Philosophy, Medical; 62 Physician-Patient Relations; 63;
        74 Economics, Medical; 76 Health Workforce; 79; 82 Biomedical Technology; 83 Telemedicine; 84 Delivery of Health Care;
        84.4 Quality of Health Care; 84.5 Delivery of Health Care; 84.6 Primary Health Care; 84.7; 85 Patients; 86; 100 Insurance, Health;
        322 Social Work; 323; 601 Forensic Medicine",
    "WA": "0 Public Health; 30 Social Medicine; 30.5 Environmental Health; 31 Public Health; 105 Epidemiology; 108 Preventive Health Services;
        110 Communicable Disease Control; 240; 250 Accident Prevention; 292 First Aid; 295 Disasters; 300; 305 Mental Health; 306;
        309 Women''s Health; 310 Maternal Health Services; 320 Child Welfare; 350 School Health Services; 390 Rural Health;
        395 Developing Countries; 400 Occupational Health; 525 Public Health Administration; 530 Global Health; 540 Health Policy;
        546 Community Health Services; 590 Health Education; 670 Environmental Pollution; 675 Water Supply; 695 Food Safety;
        750 Air Pollution; 776 Noise; 778 Refuse Disposal; 795; 900 Vital Statistics; 950 Statistics as Topic",
    "WB": "0 Medicine; 50 Medicine, Traditional; 60 Bioethics; 100 Medicine; 102 Clinical Medicine; 105 Emergency Medicine; 110 Family Practice;
        115 Internal Medicine; 120; 141 Diagnosis; 143 Signs and Symptoms; 200 Physical Examination; 300 Therapeutics; 310 Palliative Care;
        320 Rehabilitation; 325; 330 Drug Therapy; 340; 356 Blood Transfusion; 365; 369 Acupuncture Therapy; 371; 400 Diet Therapy;
        460 Physical Therapy Modalities; 537 Massage; 541 Exercise Therapy; 545; 555 Occupational Therapy; 700; 880 Mind-Body Therapies;
        890 Complementary Therapies; 905 Chiropractic; 920; 925 Phytotherapy; 930 Homeopathy; 935 Naturopathy; 940 Osteopathic Medicine",
    "WC": "0 Communicable Diseases; 140 Sexually Transmitted Diseases; 160 Syphilis; 180; 195 Infections; 200 Bacterial Infections;
        202 Pneumonia; 210 Bacterial Infections; 262 Cholera; 265 Bacterial Infections; 335 Leprosy; 340 Bacterial Infections; 350 Plague;
        360 Bacterial Infections; 370 Tetanus; 375 Bacterial Infections; 450 Mycoses; 500 Virus Diseases; 503 HIV Infections;
        505 Virus Diseases; 506 COVID-19; 510 Virus Diseases; 515 Influenza, Human; 518 Virus Diseases; 550 Rabies; 555 Poliomyelitis;
        565 Virus Diseases; 585 Smallpox; 600; 680 Tropical Medicine; 695 Parasitic Diseases; 750 Malaria; 800 Helminthiasis; 900; 950 Zoonoses",
    "WD": "100 Nutrition Disorders; 200 Metabolic Diseases; 210 Obesity; 214; 300 Hypersensitivity; 305 Autoimmune Diseases; 308;
        400 Poisoning; 600; 700 Aerospace Medicine",
    "WE": "0 Musculoskeletal System; 103 Biomechanical Phenomena; 104; 140 Musculoskeletal Diseases; 168 Orthopedics; 175 Fractures, Bone;
        190 Orthopedic Procedures; 200 Bone and Bones; 225 Bone Diseases; 300 Joint Diseases; 344 Arthritis; 346 Arthritis, Rheumatoid;
        348 Osteoarthritis; 350; 500 Muscles; 544 Rheumatic Diseases; 545; 550 Muscular Diseases; 600; 705 Head; 708; 725 Spinal Diseases;
        755 Low Back Pain; 800; 810 Shoulder; 820; 830 Hand; 850; 855 Hip; 865; 870 Knee; 880 Foot Diseases",
    "WF": "0 Respiratory System; 102 Respiration; 140 Respiratory Tract Diseases; 145 Respiratory Therapy; 150; 200 Tuberculosis; 490;
        553 Asthma; 600 Lung Diseases; 658 Lung Neoplasms; 700; 970 Thoracic Diseases; 980 Thoracic Surgical Procedures",
    "WG": "0 Cardiology; 100 Cardiovascular System; 120 Cardiovascular Diseases; 140 Electrocardiography; 141 Cardiovascular Diseases;
        169 Cardiac Surgical Procedures; 170 Vascular Surgical Procedures; 200 Heart; 210 Heart Diseases; 220 Heart Defects, Congenital;
        240 Heart Diseases; 260 Heart Valve Diseases; 275 Heart Diseases; 300 Coronary Disease; 310 Myocardial Infarction; 320;
        330 Arrhythmias, Cardiac; 340 Hypertension; 370 Heart Failure; 400; 500 Vascular Diseases; 550 Arteriosclerosis; 560 Vascular Diseases",
    "WH": "0 Hematology; 120 Hematologic Diseases; 155 Anemia; 190; 250 Leukemia; 300 Blood Platelets; 310 Blood Coagulation; 400;
        460 Blood Banks; 500; 525 Lymphoma; 540; 700 Lymphatic System",
    "WI": "0 Gastroenterology; 100 Digestive System; 140 Gastrointestinal Diseases; 250 Esophageal Diseases; 300 Stomach Diseases;
        350 Peptic Ulcer; 400 Intestinal Diseases; 520 Colonic Diseases; 600 Rectal Diseases; 700 Liver Diseases; 750 Biliary Tract Diseases;
        800 Pancreatic Diseases; 900 Abdomen; 950 Hernia",
    "WJ": "0 Urology; 140 Urologic Diseases; 146 Urinary Incontinence; 151 Urologic Diseases; 300 Kidney Diseases; 342 Renal Insufficiency;
        348 Kidney Diseases; 368 Kidney Transplantation; 378 Renal Dialysis; 400; 500 Urinary Bladder Diseases; 600;
        700 Genital Diseases, Male; 750 Prostatic Diseases; 780",
    "WK": "0 Endocrinology; 102 Hormones; 140 Endocrine System Diseases; 200 Thyroid Diseases; 300; 500 Pituitary Gland; 700 Adrenal Glands;
        800; 810 Diabetes Mellitus; 880",
    "WL": "0 Neurology; 100 Nervous System; 102 Nervous System Physiological Phenomena; 103 Psychophysiology; 103.5 Neuropsychology; 104;
        108 Sleep; 140 Nervous System Diseases; 150 Electroencephalography; 160; 300 Brain; 340; 342 Headache; 346; 348 Brain Diseases;
        354 Brain Injuries; 355 Cerebrovascular Disorders; 356 Stroke; 358 Brain Neoplasms; 359; 360 Multiple Sclerosis;
        368 Neurosurgical Procedures; 385 Epilepsy; 390 Movement Disorders; 400 Spinal Cord; 500 Peripheral Nerves;
        600 Autonomic Nervous System; 700 Sensation; 704 Pain; 705 Perception",
    "WM": "0 Psychiatry; 30 Mental Health Services; 31; 55 Counseling; 100 Psychiatry; 101 Mental Health; 102; 105 Psychology, Clinical;
        140 Mental Disorders; 170 Neurotic Disorders; 171 Mood Disorders; 172 Anxiety Disorders; 173; 175 Feeding and Eating Disorders; 176;
        188 Sleep Wake Disorders; 190 Personality Disorders; 193; 200 Psychotic Disorders; 203 Schizophrenia; 203.5 Autistic Disorder; 204;
        207 Bipolar Disorder; 210; 220 Dementia; 270 Substance-Related Disorders; 274 Alcoholism; 276 Substance-Related Disorders;
        300 Intellectual Disability; 400 Mental Disorders; 415 Hypnosis; 420 Psychotherapy; 425 Behavior Therapy; 426;
        430 Psychotherapy, Group; 440; 460 Psychoanalysis; 475; 610 Paraphilic Disorders; 611 Sexual Dysfunctions, Psychological",
    "WN": "0 Radiology; 180 Diagnostic Imaging; 185 Magnetic Resonance Imaging; 200 Radiography; 203 Radionuclide Imaging; 206 Tomography;
        208 Ultrasonography; 210; 250 Radiotherapy; 300; 440 Nuclear Medicine; 600 Radiobiology; 650 Radiation Protection",
    "WO": "0 General Surgery; 162 Surgical Instruments; 166 Sutures; 167 Bandages; 170; 178 Perioperative Care; 184 Postoperative Complications;
        185 Wound Healing; 192; 200 Anesthesia; 500 Surgical Procedures, Operative; 600 Plastic Surgery Procedures; 660 Transplantation;
        700 Wounds and Injuries; 704 Burns; 800 Wounds and Injuries; 925",
    "WP": "0 Gynecology; 140 Genital Diseases, Female; 400 Uterine Diseases; 505; 570 Infertility; 580 Menopause; 610; 630 Contraception; 650;
        660 Gynecologic Surgical Procedures; 800 Breast; 840 Breast Diseases; 870 Breast Neoplasms; 900",
    "WQ": "0 Obstetrics; 160 Midwifery; 175 Prenatal Care; 200 Pregnancy; 205 Reproduction; 208 Reproductive Techniques; 209 Prenatal Diagnosis;
        210 Fetus; 215; 240 Pregnancy Complications; 300 Labor, Obstetric; 400 Obstetric Surgical Procedures; 440 Abortion, Induced;
        450; 500 Postpartum Period",
    "WR": "0 Dermatology; 101 Skin; 140 Skin Diseases; 500 Skin Neoplasms; 600; 650 Skin Diseases",
    "WS": "0 Pediatrics; 103 Growth; 105 Child Development; 107; 113 Child Care; 115 Child Nutritional Physiological Phenomena;
        125 Breast Feeding; 130; 141 Pediatrics; 260; 350 Child Psychiatry; 360; 405 Infant, Newborn; 421 Infant, Newborn, Diseases; 430;
        460 Adolescent Medicine; 462 Adolescent Development; 463 Adolescent Psychiatry",
    "WT": "0 Geriatrics; 31 Health Services for the Aged; 32 Geriatrics; 104 Aging; 115; 150 Geriatric Psychiatry; 155 Alzheimer Disease; 160;
        500 Chronic Disease",
    "WU": "0 Dentistry; 113 Oral Health; 140 Mouth Diseases; 166; 190 Dental Materials; 210; 230 Endodontics; 240 Periodontal Diseases;
        270 Dental Caries; 280; 300 Dentistry, Operative; 400 Orthodontics; 460; 480 Dental Care for Children; 490; 500 Prosthodontics;
        600 Oral Surgical Procedures; 640 Dental Implantation",
    "WV": "0 Otolaryngology; 140 Otorhinolaryngologic Diseases; 200 Ear Diseases; 270 Hearing Disorders; 290; 300 Nose Diseases; 400;
        500 Laryngeal Diseases",
    "WW": "0 Ophthalmology; 101 Eye; 103 Vision, Ocular; 140 Eye Diseases; 168 Ophthalmologic Surgical Procedures; 170;
        220 Corneal Diseases; 230; 260 Cataract; 270 Retinal Diseases; 276 Blindness; 280; 290 Glaucoma; 300 Refractive Errors;
        355 Contact Lenses; 358; 704 Optometry",
    "WX": "0 Hospitals; 140 Hospital Design and Construction; 150 Hospital Administration; 162 Patient Care; 167 Cross Infection;
        173 Medical Records; 179 Pharmacy Service, Hospital; 185; 215 Emergency Medical Services; 218 Critical Care; 221",
    "WY": "0 Nursing; 11 History of Nursing; 13 Nursing; 18 Education, Nursing; 20.5 Nursing Research; 21 Nursing; 85 Ethics, Nursing;
        86 Nursing Theory; 87 Nurse-Patient Relations; 100 Nursing Care; 105 Nursing, Supervisory; 106 Community Health Nursing;
        108 Public Health Nursing; 113; 115 Home Care Services; 125 Nursing Care; 152 Geriatric Nursing; 152.2 Nursing Care;
        154 Critical Care Nursing; 154.5 Nursing Care; 156 Oncology Nursing; 156.5 Nursing Care; 157 Obstetric Nursing; 158 Nursing Care;
        159 Pediatric Nursing; 160 Psychiatric Nursing; 160.5 Nursing Care; 161 Perioperative Nursing; 163 Nursing Care; 200 Home Nursing; 300 Nursing",
    "WZ": "0 History of Medicine; 51 History, Ancient; 54 History, Medieval; 55 History of Medicine; 100 Physicians; 220;
        309 Medicine, Traditional; 313; 330 Medicine in the Arts; 340; 345 Medical Writing; 348",

    "BF": "0 Psychology; 173 Psychoanalysis; 176 Psychological Tests; 180 Psychology, Experimental; 231 Perception; 309 Cognition; 318 Learning;
        321; 370 Memory; 390; 431 Intelligence; 435; 501 Motivation; 511 Emotions; 608; 636 Psychology, Applied; 660; 692 Sexual Behavior;
        696 Personality; 699; 712 Human Development; 719 Child Development; 724 Psychology, Adolescent; 724.5",
    "QH": "301 Biology; 324.2 Computational Biology; 325; 332 Bioethics; 333; 359 Biological Evolution; 426 Genetics; 471 Reproduction; 491;
        505 Biophysics; 506 Molecular Biology; 507; 540 Ecology; 573 Cell Biology; 705",
    "QM": "0 Anatomy; 451 Neuroanatomy; 481 Anatomy; 550 Histology; 601 Embryology",
    "QP": "0 Physiology; 88; 91 Blood; 101 Cardiovascular Physiological Phenomena; 121 Respiration; 135; 141 Nutritional Physiological Phenomena;
        145 Digestion; 171 Metabolism; 186 Endocrine Glands; 190; 251 Reproduction; 301 Exercise; 321 Muscles; 341; 351 Neurophysiology;
        376 Brain; 425 Sleep; 431 Sensation; 460 Hearing; 474 Vision, Ocular; 501 Biochemistry; 551 Proteins; 571 Hormones; 601 Enzymes;
        620 Nucleic Acids; 631; 701 Carbohydrates; 751 Lipids; 771 Vitamins; 801",
    "QR": "0 Microbiology; 75 Bacteria; 100 Microbiology; 180 Immunity; 189 Vaccines; 201; 355 Viruses",
    "R": "0 Medicine; 131 History of Medicine; 690 Medicine; 723 Philosophy, Medical; 724 Ethics, Medical; 726 Terminal Care; 727;
        727.3 Physician-Patient Relations; 728; 733 Complementary Therapies; 735 Education, Medical; 850 Biomedical Research;
        856 Biomedical Engineering; 858 Medical Informatics; 864 Medical Records; 895 Nuclear Medicine",
    "RA": "0; 393 Health Policy; 407 Health Status; 410 Economics, Medical; 412 Insurance, Health; 418 Social Medicine; 421 Public Health;
        565 Environmental Health; 601 Food Safety; 604; 638 Immunization; 639 Communicable Diseases; 645; 645.5 Emergency Medical Services;
        648 Epidemiology; 654; 773 Health; 781 Physical Fitness; 784 Diet; 785; 790 Mental Health; 791; 960 Hospitals; 997 Long-Term Care;
        1000; 1001 Forensic Medicine; 1190 Toxicology",
    "RB": "0 Pathology; 37 Clinical Laboratory Techniques; 57 Pathology; 127 Pain; 128; 145 Hematology; 146; 155 Genetics, Medical; 156",
    "RC": "0 Internal Medicine; 49 Psychosomatic Medicine; 55; 71 Diagnosis; 78 Diagnostic Imaging; 80; 86 Emergency Medicine; 90;
        109 Communicable Diseases; 254 Neoplasms; 306 Tuberculosis; 321 Neurosciences; 346 Nervous System Diseases; 372 Epilepsy;
        376 Nervous System Diseases; 435 Psychiatry; 454 Mental Disorders; 475 Psychotherapy; 490 Hypnosis; 500 Psychoanalysis;
        512 Psychotic Disorders; 514 Schizophrenia; 516 Bipolar Disorder; 520; 521 Dementia; 523 Alzheimer Disease; 524; 531 Anxiety Disorders;
        533; 537 Depressive Disorder; 545; 554 Personality Disorders; 556 Sexual Dysfunctions, Psychological; 563 Substance-Related Disorders;
        565 Alcoholism; 566 Substance-Related Disorders; 569; 570 Intellectual Disability; 581 Immune System Diseases; 591 Asthma; 592;
        606.5 HIV Infections; 620 Nutrition Disorders; 627.5 Metabolic Diseases; 628 Obesity; 629 Metabolic Diseases; 633 Hematologic Diseases;
        648 Endocrine System Diseases; 660 Diabetes Mellitus; 663; 666 Cardiovascular Diseases; 681 Heart Diseases; 691 Vascular Diseases;
        705 Respiratory Tract Diseases; 756 Lung Diseases; 799 Gastrointestinal Diseases; 845 Liver Diseases; 849; 870 Urologic Diseases;
        902 Kidney Diseases; 919; 925 Musculoskeletal Diseases; 927 Rheumatic Diseases; 930; 952 Geriatrics; 955; 960 Tropical Medicine;
        963 Occupational Diseases; 970 Military Medicine; 1000; 1050 Aerospace Medicine; 1200 Sports Medicine",
    "RD": "0 General Surgery; 78.3 Anesthesia; 92 Wounds and Injuries; 98 Postoperative Complications; 99 Perioperative Nursing;
        101 Fractures, Bone; 118 Plastic Surgery Procedures; 120.6 Transplantation; 130 Prostheses and Implants; 137;
        592.5 Neurosurgery; 597 Cardiovascular Surgical Procedures; 599; 651 Neoplasms; 680; 701 Orthopedics",
    "RE": "0 Ophthalmology; 46 Eye Diseases; 925 Refractive Errors; 940 Optometry",
    "RF": "0 Otolaryngology; 110 Ear Diseases; 286 Hearing Disorders; 341 Otorhinolaryngologic Diseases",
    "RG": "0 Gynecology; 133.5 Reproductive Techniques; 136 Contraception; 159 Genital Diseases, Female; 491 Breast Diseases; 500 Obstetrics;
        551 Pregnancy; 571 Pregnancy Complications; 600 Fetus; 651 Labor, Obstetric; 725; 940 Maternal Health Services; 950 Midwifery",
    "RJ": "0 Pediatrics; 101 Child Health Services; 125 Child Development; 140; 206 Child Nutritional Physiological Phenomena;
        216 Breast Feeding; 240; 245 Pediatric Nursing; 250 Infant, Newborn, Diseases; 370; 499 Child Psychiatry; 520",
    "RK": "0 Dentistry; 301 Mouth Diseases; 351 Endodontics; 361 Periodontal Diseases; 501 Dentistry, Operative; 520 Orthodontics;
        529 Oral Surgical Procedures; 641 Prosthodontics",
    "RL": "0 Dermatology; 71 Skin Diseases",
    "RM": "0 Therapeutics; 138 Drug Therapy; 171 Blood Transfusion; 182; 184 Acupuncture Therapy; 190; 214 Diet Therapy; 260 Drug Therapy;
        265 Anti-Bacterial Agents; 270; 300 Pharmacology; 315 Psychotropic Drugs; 316 Pharmacology; 695 Physical Therapy Modalities;
        735 Occupational Therapy; 736; 845 Radiotherapy; 865; 930 Rehabilitation",
    "RS": "0 Pharmacy; 153 Materia Medica; 160 Pharmacognosy; 189 Pharmaceutical Preparations; 400 Chemistry, Pharmaceutical",
    "RT": "0 Nursing; 31 History of Nursing; 40 Nursing; 71 Education, Nursing; 81.5 Nursing Research; 82 Nursing; 97 Public Health Nursing; 104 Nursing",
    "RX": "0 Homeopathy",
    "RZ": "0 Complementary Therapies; 201 Chiropractic; 301 Osteopathic Medicine; 399 Complementary Therapies",
    "SF": "600 Veterinary Medicine",

    "Dewey": "150 Psychology; 152; 155.2 Personality; 155.3; 155.4 Child Development; 155.5; 174.2 Ethics, Medical; 174.3;
        362.1 Delivery of Health Care; 362.11 Hospitals; 362.12; 362.2 Mental Health Services; 362.29 Substance-Related Disorders; 362.3;
        570 Biology; 571; 571.6 Cell Biology; 571.7; 572 Biochemistry; 572.8 Molecular Biology; 573; 574.19 Biochemistry; 574.2;
        574.87 Cell Biology; 574.88 Molecular Biology; 574.9; 575.1 Genetics; 575.3; 576.5 Genetics; 576.8 Biological Evolution; 577 Ecology; 578;
        579 Microbiology; 580; 610 Medicine; 610.28 Biomedical Engineering; 610.3 Medicine; 610.73 Nursing; 610.74 Medicine;
        610.9 History of Medicine; 611 Anatomy; 612 Physiology; 612.015 Biochemistry; 612.02; 612.8 Nervous System Physiological Phenomena;
        612.82 Brain; 612.83; 613 Health; 613.2 Diet; 613.3; 613.62 Occupational Diseases; 613.63; 613.7 Physical Fitness; 613.8;
        614 Public Health; 614.1 Forensic Medicine; 614.2 Public Health; 614.4 Epidemiology; 614.5; 615.1 Pharmacology; 615.3;
        615.5 Therapeutics; 615.532 Homeopathy; 615.533; 615.7 Pharmacology; 615.8; 615.82 Physical Therapy Modalities; 615.83;
        615.854 Diet Therapy; 615.855; 615.9 Toxicology; 616 Medicine; 616.025 Emergency Medicine; 616.03; 616.07 Pathology; 616.075 Diagnosis;
        616.079 Immunity; 616.08; 616.1 Cardiovascular Diseases; 616.12 Heart Diseases; 616.13 Vascular Diseases; 616.15 Hematologic Diseases;
        616.2 Respiratory Tract Diseases; 616.3 Gastrointestinal Diseases; 616.39; 616.4 Endocrine System Diseases; 616.462 Diabetes Mellitus;
        616.463; 616.5 Skin Diseases; 616.6 Urologic Diseases; 616.61 Kidney Diseases; 616.62; 616.7 Musculoskeletal Diseases;
        616.8 Nervous System Diseases; 616.85; 616.86 Substance-Related Disorders; 616.87; 616.89 Mental Disorders; 616.891 Psychotherapy;
        616.892; 616.898 Schizophrenia; 616.899; 616.9 Communicable Diseases; 616.97; 616.992 Neoplasms; 616.995 Tuberculosis; 616.996;
        617 General Surgery; 617.1 Wounds and Injuries; 617.2; 617.6 Dentistry; 617.7 Eye Diseases; 617.8 Ear Diseases; 617.9;
        617.96 Anesthesia; 617.97; 618.1 Gynecology; 618.2 Obstetrics; 618.3 Pregnancy Complications; 618.4 Labor, Obstetric; 618.8;
        618.92 Pediatrics; 618.97 Geriatrics; 619; 636.089 Veterinary Medicine; 636.09"}', '\s+', ' ', 'g')::jsonb;
COMMENT ON FUNCTION medline._class_outlines IS 'For each schedule, the numbers at which its subject changes, each with the new subject if it has one.';

CREATE OR REPLACE FUNCTION medline._class_of(written text, OUT schedule text, OUT number numeric)
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    -- Dewey's numbers have marks at which they may be cut short, and a library may put a collection before any number.
    bare text COLLATE "C" := upper(translate(btrim(left(written, 60)), '/''[', ''));
    parts text[] := coalesce(
        regexp_match(bare, '^(?:[A-Z]{3,9}\.? )?([A-HJ-NP-VWZ][A-Z]?|[DK][A-Z]{2}) ?(\d{1,4}(?:\.\d+)?)(?!\d)'),
        regexp_match(bare, '^(?:[A-Z]{3,9}\.? )?()(\d{3}(?:\.\d+)?)(?![\d-])'));
BEGIN
    schedule := CASE parts[1] WHEN '' THEN 'Dewey' ELSE parts[1] END;
    number := parts[2];
END $$;
COMMENT ON FUNCTION medline._class_of IS 'The letters and the number of a class; NULL for a shelf mark of another kind.';

CREATE OR REPLACE FUNCTION medline._class_subject(written text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    class record := medline._class_of(written);
BEGIN
    RETURN (SELECT nullif(substr(entry, length(start) + 2), '')
            FROM string_to_table(medline._class_outlines() ->> class.schedule, '; ') entry, split_part(entry, ' ', 1) start
            WHERE start::numeric <= class.number ORDER BY start::numeric DESC LIMIT 1);
END $$;
COMMENT ON FUNCTION medline._class_subject IS 'The name in MeSH for the subject of a class, if we know one.';

CREATE OR REPLACE FUNCTION medline._is_classed_biomedical(class_numbers text[]) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    medical CONSTANT text := '^(R|Q[HMPR-Z]|W|SF ([6-9]\d\d|1\d{3})\M|Dewey (57|61|636\.089|362\.[1-4]))';
    -- Science, technology, psychology, and the parts of the social sciences, law and librarianship that have medical shelves.
    bordering CONSTANT text := '^([QSTZL]|BF|BJ|G[EFNV]|H[ABDGMQV]|K|UH|Dewey ([056]|15|17|3[0-467]))';
    for_it int;
    near int;
    against int;
BEGIN
    SELECT count(*) FILTER (WHERE class ~ medical), count(*) FILTER (WHERE class !~ medical AND class ~ bordering),
           count(*) FILTER (WHERE class !~ medical AND class !~ bordering)
    INTO for_it, near, against
    FROM (SELECT DISTINCT (schedule || ' ' || CASE WHEN schedule = 'Dewey' AND number < 100 THEN 0 ELSE number END) COLLATE "C"
          FROM unnest(class_numbers) written, medline._class_of(written)) c (class);
    RETURN CASE WHEN for_it > 0 AND for_it >= against THEN true WHEN against > for_it + near THEN false END;
END $$;
COMMENT ON FUNCTION medline._is_classed_biomedical IS 'Whether a record''s classes are of medicine and biology, or far from them; NULL if neither.';
