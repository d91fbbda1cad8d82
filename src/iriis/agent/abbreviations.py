"""The words that tell a full stop from the dot of an abbreviation. All are in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words("mr mrs ms mx dr prof messrs mme mlle sra srta herr fr")

# Something always follows these.
LEADING = TITLES | _words("e.g i.e eg ie cf viz vs incl excl esp attn z.b d.h bzw ggf vgl p.s")

# Abbreviations only with a capital: "Gen. Lee", but "the next gen. It".
RANKS = _words("gen col maj capt cpt lt sgt cpl cmdr adm gov sen rep rev hon pres supt det insp")

# Abbreviations only before a number: "No. 5", but "No. Thanks".
BEFORE_NUMBERS = _words("""
    no nos nr n° nº p pp pg fig figs vol vols ch chap sec sect art para eq ex ed op pt ver ref
    tel ext apt ste rm approx ca c est min max avg rs
    jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri sat sun
""")

# These stand inside names ("St. Paul", "Acme Inc. Europe") as readily as at a sentence's end.
IN_NAMES = _words("""
    st mt ft ave blvd rd hwy ln sq co corp inc ltd llc plc bros jr sr esq dept univ assn assoc inst
    intl natl govt v al approx calif fla jan feb aug sept oct nov dec mon tue tues thu thurs fri
""")

# These end a sentence unless a lower-case word follows.
TRAILING = _words("etc misc oz lb lbs tsp tbsp qt gal hr hrs mins secs yr yrs mo wk usw")

CLOCK_TIMES = _words("a.m p.m")
AFTER_CLOCK_TIMES = _words("""
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    january february march april may june july august september october november december
    eastern central mountain pacific
""")

PREPOSITIONS = _words("""
    about after around at before between by from in of on since till to until with for than
""")

# A number after one of these is part of the sentence, and not the next item of a list.
BEFORE_VALUES = PREPOSITIONS | _words("""
    and or is are was be step option number page part chapter version level plan see
""")

# With a capital, these open a sentence far more often than they continue a name.
OPENERS = (
    TITLES
    | PREPOSITIONS
    | _words("""
        i you he she it we they this that these those there here the a an my your his her its our
        their some any all both each every most many much more no not none nothing one other
        another everyone everything someone something nobody
        what when where which who whom whose why how
        is are was were am do does did has have had can could shall should would must might
        isn aren wasn don doesn didn won
        and but or so yet if as because although though while unless once whether
        also anyway besides finally however instead just later maybe meanwhile next now otherwise
        perhaps still then therefore thus today tomorrow yesterday unfortunately
        please let thanks thank sorry yes okay see try take make note want need
    """)
)
