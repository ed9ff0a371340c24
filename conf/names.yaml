# The words for instance names, compiled into the operator. None is longer than six letters.
adjectives: [agile, amber, bold, brave, bright, brisk, calm, clear, clever, cosy, crisp, eager,
             fair, fresh, gentle, glad, golden, happy, keen, kind, lively, lucky, merry, mild,
             noble, proud, quick, quiet, silver, steady, sunny, swift]
nouns: [bay, birch, brook, cedar, cliff, cloud, coast, creek, dawn, dune, fern, field, fjord,
        forest, glade, grove, heath, hill, island, lake, maple, meadow, moon, peak, pine, reef,
        ridge, river, star, sun, valley, wave]
