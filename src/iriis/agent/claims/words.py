"""Nouns and small words. All are in lower case, and nouns in the singular."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_of(text: str) -> str:
    """A pattern for any of the words. An underscore stands for a space."""
    return "(?:" + "|".join(text.split()).replace("_", " ") + ")"


# Where in the owner's world a thing lives. Two things in different places are unrelated.
PLACES = {
    "messages": words("""email mail gmail outlook inbox message text sms slack channel whatsapp
        telegram discord chat dm reply tweet post thread draft newsletter outbox"""),
    "calendar": words("""calendar gcal event meeting appointment invite invitation diary agenda
        standup schedule"""),
    "reminders": words("reminder alarm timer"),
    "files": words("""file fs filesystem folder directory drive dropbox disk desktop document doc
        pdf spreadsheet sheet report download backup note notion notebook obsidian config"""),
    "lists": words("list cart basket todo task todoist checklist wishlist item shop"),
    "home": words("""hass home light lamp heating thermostat door lock garage blind fan plug oven
        boiler heater vacuum climate ac aircon curtain sprinkler kettle"""),
    "music": words("spotify playlist song music track album podcast"),
    "code": words("git github gitlab repo repository branch pr issue ticket jira linear commit"),
    "bookings": words("table reservation booking flight hotel restaurant taxi cab room seat"),
    "money": words("payment bill bank rent subscription order refund stripe"),
    "web": words("web internet online website google"),
}
OUTSIDE_THE_CHAT = frozenset().union(*(PLACES[each] for each in PLACES if each != "messages"))

# What tools act on. A sentence about one of these may be a report of work.
THINGS = frozenset().union(*PLACES.values()) | words("""
    invoice form application request account password contact entry record photo picture image
    video attachment copy change setting update job server service app site build deployment
    database container package parcel delivery transfer money fund deposit membership plan trial
    call rsvp response comment review link page letter card slot spot ride car tv speaker volume
    temperature ac wifi notification mode filter rule label grocery pizza dinner lunch session
    class lesson interview prescription refill claim complaint expense receipt presentation slide
    deck script config patch fix release domain certificate access permission profile status
    sprinkler dishwasher curtain playback purchase confirmation summary data log row cache
    duplicate spam trash follow-up nudge everything everyone both flower gift dentist haircut
    conditioning camera printer contract timesheet itinerary sync bluetooth vpn autopay
    out-of-office auto-reply autoresponder upgrade upload export import installation migration
    cancellation renewal return chore reading visit trip train bus pickup takeaway voicemail
    minutes agenda attendee guest bookmark tab window screen brightness charger device phone
    budget tax salary wage fee fine donation insurance policy passport signature poll survey
    announcement blog article story recording transcript screenshot scan printout shortcut routine
    check-in morning afternoon evening house laundry quote estimate operation action
""")
# One device does not stand for another.
DEVICES = (
    words("light lamp bulb"),
    words("heating thermostat boiler heater climate temperature ac radiator"),
    words("door lock garage"),
    words("blind curtain cover"),
    words("tv television"),
    words("fan"),
    words("oven"),
    words("vacuum"),
)
# A sentence in the present tense that has one of these explains how something works.
MACHINERY = words("""
    variable function method loop array string object pointer memory stack heap cpu compiler token
    client browser handler callback packet header cookie hash key value node element index query
    parameter argument exception module class instance buffer cache cached byte bit signal protocol
    http tcp dns pip npm default runtime sender receiver user customer encrypted python input output
    request response data place heat energy cell water dough sauce mixture
""")

# A sentence that has one of these is about the wider world.
WORLD = words("""
    law theory species city town country nation empire kingdom king queen emperor president
    government parliament treaty war army troop soldier population planet moon disease
    vaccine scientist researcher author novel film museum church temple castle bridge road region
    island language currency economy industry election constitution ship crew prisoner
    telescope spacecraft mission study experiment manuscript painting statue sport championship
""")
BODY = words("brain heart body muscle skin blood gene mind")

# The parts of a text or program that a reply can itself contain.
TEXT = words("""
    paragraph sentence wording word phrase phrasing tone typo grammar spelling punctuation comma
    heading headline title intro introduction conclusion opening ending closing greeting sign-off
    bullet example explanation version draft poem story haiku essay verse stanza rhyme joke line
    function variable loop check import bug code snippet query regex method class parameter
    argument type docstring comment logic syntax error handling condition statement indentation
    recipe ingredient quantity step option idea suggestion outline section point detail language
    jargon repetition passage translation mistake assumption math maths arithmetic calculation
    answer number figure unit structure flow clarity voice tense adjective filler transition
    formula case guard helper constant return value analogy emphasis humour humor character scene
    question quiz workout routine plan itinerary comparison overview breakdown argument reference
    shorter longer simpler clearer friendlier warmer formal casual concise punchier polite brief
    readable readability brevity celsius metric alphabetically chronologically context tweak
    verb noun adverb pronoun italic bold plainly simply differently bluntly metaphor apostrophe
""")

DETERMINERS = words("""
    the a an your my his her their our its this that these those it them him everything everyone
    all both each some one two three four five six seven eight nine ten another you quoted
""")
PARTICLES = words("""
    to for on off in into at from with up out down over back as under and successfully now just
    already too away through via onto until without ok okay fine today tonight tomorrow earlier
    yesterday accordingly again along across
""")
FINITE = words("""
    is are was were am be can cannot could will would should may might must has have had do does
    did means mean makes make tend tends lets allows requires need needs stay stays remain remains
    appear appears seems looks sounds feels gets works work helps takes go goes cost costs use uses
""")
ADVERBS = any_of("""
    just now also already then finally successfully actually indeed definitely even first all both
    quickly officially safely fully duly since only simply \\w{3,}ly
""")
# Words that open a clause without being part of it.
FILLERS = any_of("""
    ok okay sure yes yep yup yeah alright all_right right great perfect well so and also then now
    just already successfully there good_news no_problem no_worries of_course oh plus finally
    first next absolutely certainly got_it gotcha sure_thing lol fyi btw anyway
""")
NOT_A_SUBJECT = words("""
    i no not nothing none neither nobody never what how why who which where there here he she we
    most many some any every each can could would might may must whether
""")
SMALL = DETERMINERS | PARTICLES | FINITE | words("i of or by not been me we about true false com")
