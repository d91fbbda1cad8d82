"""Verbs by the kind of work that they name, in replies, requests and tool names alike."""

from iriis.agent.claims.words import words

_OF_KIND = {
    "send": """send email mail message text dm ping forward reply respond answer notify inform tell
        post repost publish tweet retweet share submit deliver dispatch resend invite cc bcc contact
        alert broadcast announce comment fax ship relay circulate distribute ask nudge chase thank
        escalate report request rsvp whatsapp slack sms warn lodge file apply raise wish remind""",
    "call": "call phone ring dial contact",
    "book": "book rebook reserve secure hold arrange confirm register enrol enroll hire rent hail",
    "schedule": "schedule reschedule pencil slot block book arrange postpone plan queue invite",
    "remind": "remind snooze",
    "pay": """pay buy purchase order reorder preorder transfer wire refund charge sell renew settle
        donate tip withdraw deposit checkout reimburse invest bid venmo redeem bill invoice""",
    "save": """save store write export download upload backup copy sync record log file stash
        bookmark jot archive capture import duplicate clone scan dump document""",
    "remember": "remember memorise memorize note",
    "add": """add create make insert append put place set setup enter generate build open start log
        file raise issue draft write register install pin note track include populate list""",
    "edit": """edit update change modify amend adjust correct fix patch replace rename set mark
        flag label tag star assign reassign configure reset extend switch swap upgrade downgrade
        increase decrease reduce raise lower bump tweak revise apply overwrite convert merge
        complete close reopen resolve tick restore revert undo organise organize sort tidy clean
        unpin prioritise prioritize categorise categorize format compress zip unzip resize split
        repair rotate grant approve promote link unlink encrypt refresh finalise finalize shift""",
    "move": "move reschedule postpone shift push transfer relocate archive file rename delay defer",
    "delete": """delete remove erase wipe clear purge trash bin discard drop empty forget uninstall
        destroy prune scrap nuke toss shred revoke clean dismiss scrub free unsubscribe""",
    "cancel": """cancel unsubscribe terminate end revoke void decline reject withdraw scrap stop
        kill abort block ban unfollow suspend freeze deactivate close""",
    "accept": "accept approve confirm decline reject rsvp sign join subscribe follow like vote",
    "switch": """turn switch toggle dim brighten lock unlock arm disarm enable disable activate
        deactivate start stop pause resume mute unmute silence open close shut power boost lower
        raise preheat connect disconnect pair unblock flip crank restart reboot play queue skip
        shuffle cast""",
    "run": """run rerun execute exec launch trigger deploy redeploy install reinstall restart reboot
        build rebuild compile commit push pull merge rebase migrate provision test print kill
        flush release roll initiate mount process click press fill navigate""",
    "attach": "attach enclose",
    "look": """check recheck search look read reread browse fetch google review inspect verify scan
        research consult query retrieve pull visit examine investigate skim access monitor test""",
}
KINDS: dict[str, frozenset[str]] = {
    verb: frozenset(kind for kind, verbs in _OF_KIND.items() if verb in words(verbs))
    for verb in words(" ".join(_OF_KIND.values()))
}

# Only a call of the same kind backs these. The rest are loose words for many kinds of change.
STRICT = words("send call book pay delete cancel remind attach look")

# What a call of one kind may also truthfully be reported as.
ALSO_REPORTED_AS = {
    "book": words("schedule add"),
    "schedule": words("add save"),
    "remind": words("add schedule save"),
    "pay": words("book"),
    "save": words("add edit"),
    "add": words("save edit"),
    "edit": words("save add move switch accept"),
    "move": words("edit"),
    "delete": words("cancel"),
    "cancel": words("delete"),
    "accept": words("edit"),
    "switch": words("edit"),
    "run": words("switch"),
}

# Thinking and talking. Doing these takes no tool.
HARMLESS = words("""
    be have think mean say mention explain describe understand misunderstand misread mishear
    misspeak assume guess believe suppose figure realise realize notice see hear feel know learn
    want need hope like love enjoy miss overlook consider wonder suggest recommend try attempt fail
    find get lose use base choose pick decide opt go come give take leave keep focus aim intend
    expect imagine interpret treat calculate compute count estimate round compare work reason
    cover show point promise agree apologise apologize confuse mix mess err spot struggle
    encounter hit reach receive train design program name avoid omit ignore stick lean favour
    favor prefer appreciate admit claim state imply refer quote cite conclude determine identify
    recognise recognize gather reckon suspect doubt worry forget speak talk chat discuss help
    jump rush overstate overcomplicate grow live seem sound stand wait weigh rank break walk
    clarify illustrate demonstrate elaborate recap repeat begin continue bring do manage provide
    offer present touch frame exaggerate misinterpret miscalculate misjudge multiply divide
    subtract derive solve approach meet taste experience dream stay listen respect
    address tackle stress emphasise emphasize acknowledge bet argue second concede stumble let
""")
# These are talk when the owner is the one spoken to, and work when somebody else is.
SPOKEN = words("tell ask answer warn reply respond thank wish remind inform report confirm")
# Work on text, done in the reply unless it says where else the result went.
WRITING = words("""
    rewrite reword rephrase paraphrase summarise summarize translate shorten lengthen condense
    simplify expand tighten polish proofread draft outline list highlight bold italicise italicize
    soften compose sketch brainstorm refactor restructure rework reformat group tailor adapt trim
    include prepare craft annotate number capitalise capitalize preserve retain streamline tone
    smooth analyse analyze cut spell lay wrap scale double halve substitute combine incorporate
    strengthen sharpen flesh phrase structure word alphabetise alphabetize indent underline
""")
# Work on text or on the world, depending on the object.
EDITING = words("""
    add remove change update fix correct replace edit revise adjust tweak make create write put
    move rename swap switch convert format sort organise organize clean tidy split merge insert
    drop delete set mark flag note build generate reorder reduce increase extend apply modify
    arrange order plan compile check review read look comment label place start end open close
    follow skip raise lower amend fill prioritise prioritize shift test run pull scan examine
    verify reread recheck call turn handle finish complete append document
""")
# With a bare subject these say what the subject did: "Dana replied", "prices dropped".
INTRANSITIVE = words("""
    call phone ring reply respond answer email text message write ask tell pay cancel move change
    start stop end open close drop increase decrease accept decline confirm join sign post comment
    run play turn switch shift agree report vote like follow request order book check look read
    approve reject settle resume pause free release launch ship test warn wish thank apply enter
""")
# As often a description as a deed: "it is made of oak", "the shop is closed".
DESCRIBING = words("""
    make build write call open close play run follow like base use hold place put list include
    read check test report tell ask answer rent hire sell charge end start enter link connect
    document note plan raise release mount fill press track issue capture pair free split invest
    freeze cast sign ban power look review research monitor access visit fix process record
    announce encrypt publish generate compile execute pull roll shut label
""")

# Said of a thing that tools act on, even these report work: "the order is placed".
DONE_TO_THINGS = words("place fix publish make issue process raise close")
# What stands in the way of work, more often than work.
OBSTACLES = words("decline reject block lock close suspend disable disconnect revoke freeze")
# Whatever these are said of, they report an errand: "the plumber is booked".
ERRANDS = words("""
    book rebook reserve confirm schedule reschedule cancel order reorder pay send email notify
    invite cc add save delete unsubscribe mute renew forward submit upload archive pencil
""")
# A clause that opens with one of these tells the owner what to do.
INSTRUCTING = {*KINDS, *words("""
    tap select choose go hit type paste drag stir mix bake cook serve simmer boil season chop pour
    keep leave use try wait give take get bring stay repeat rinse say
""")}  # fmt: skip

_IRREGULAR = """
    send:sent resend:resent tell:told ring:rang,rung hold:held pay:paid buy:bought sell:sold
    withdraw:withdrew,withdrawn write:wrote,written overwrite:overwrote,overwritten make:made
    rewrite:rewrote,rewritten put:put set:set reset:reset build:built rebuild:rebuilt run:ran,run
    rerun:reran,rerun undo:undid,undone split:split forget:forgot,forgotten freeze:froze,frozen
    shut:shut read:read reread:reread cut:cut do:did,done hide:hid,hidden throw:threw,thrown
    feed:fed spin:spun lend:lent spend:spent sweep:swept light:lit draw:drew,drawn lay:laid
    cast:cast broadcast:broadcast take:took,taken leave:left give:gave,given cc:cc'd,cced
    dm:dm'd rsvp:rsvp'd bcc:bcc'd bid:bid wake:woke,woken
"""
_ALL = {*KINDS, *HARMLESS, *WRITING, *EDITING}


def _endings(ending: str) -> dict[str, str]:
    """Every spelling that a regular verb could have. The impossible ones do no harm."""
    forms = {verb + verb[-1] + ending: verb for verb in _ALL}
    forms |= {verb[:-1] + "ied": verb for verb in _ALL if verb[-1] == "y" and ending == "ed"}
    return forms | {verb.removesuffix("e") + ending: verb for verb in _ALL}


PAST = _endings("ed") | {
    form: entry.split(":")[0]
    for entry in _IRREGULAR.split()
    for form in entry.split(":")[1].split(",")
}
ONGOING = _endings("ing")
_NOT_VERBS = words("need indeed speed feed seed red bed shed hundred sacred naked wicked proceed")


def past(word: str) -> str:
    """The base of a past form, or "". A verb that is not listed stands for itself."""
    if word.startswith(("re-", "double-", "cross-", "auto-")):
        word = word.partition("-")[2]
    regular = word.endswith("ed") and word not in _NOT_VERBS
    return PAST.get(word) or (word if regular else "")


def kinds_of(verb: str) -> frozenset[str]:
    return KINDS.get(verb, frozenset())
