"""Finds the words that say that something is being done, or will be."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.reports import is_work
from iriis.agent.claims.words import ADVERBS, DETERMINERS, FINITE, PARTICLES, any_of, words

_WILL = re.compile(
    rf"(?:\bi will|^will|\blet me|^allow me to|\bwhile i|^i need to(?= check| look)) "
    rf"(?:{ADVERBS} |go |try (?:to|and) |still |be (?=\w+ing))*(?P<verb>[\w-]+)(?P<rest>.*)"
)
_UNDER_WAY = re.compile(rf"(?P<i>\bi am |^)(?:{ADVERBS} )*(?P<verb>\w+ing)\b(?P<rest>.*)")
_WAIT = re.compile(
    r"(?:i am )?(?:right )?on it(?: now)?|will do|coming right up|"
    r"(?:give me |just |wait )?(?:one|a) (?:moment|sec|second|minute)(?: please)?|"
    r"(?:please )?(?:hang tight|stand by|bear with me)"
)
_FOLLOW_UP = re.compile(
    any_of("""
        remind nudge ping_you notify_you alert_you wake let_you_know get_back circle_back
        follow_up report_back check_back check_in keep_you_(?:posted|updated|informed|in_the)
        keep_(?:an_eye|a_\\w+_eye|watch|tabs|track|(?!going|\\w*thing)\\w+ing)
        monitor watch track update_you be_in_touch be_back come_back_to_you touch_base reach_out
        tell_you_(?:when|if|once|as_soon|the_m) (?:continue|carry_on)_.*(?:background|later)
        stay_on_top give_you_a_(?:nudge|shout|heads|ping|buzz|call) (?:text|message|call)_you
    """)
    + r"\b"
)
_LATER = re.compile(
    r"\b(?:later|tomorrow|tonight|soon|shortly|overnight|daily|weekly|hourly|every|as soon as|"
    r"next (?:week|month|time)|(?:at|by|around) (?:\d|noon|five|six|seven|eight|nine|ten|the end)|"
    r"(?:on|by) \w+day|this (?:afternoon|evening|weekend)|in the (?:morning|background)|"
    r"in (?:an?|\d+|a few|\w+) (?:minute|hour|day|week|bit|while)s?|when|once|the moment|after)"
)
_ON_YOUR_WORD = re.compile(
    r"\b(?:(?:if|once|when|whenever|after|as soon as|unless|until) (?:you(?! (?:get|arrive|leave|"
    r"land|wake))|i (?:have|get|know) (?:your|the))|(?:with|on) your (?:ok|go|approval|say|word)|"
    r"if (?:so|needed|that|not)|let me know|(?:say|give) the word|^(?:just |please )?(?:tell|give|"
    r"send|show) me(?! a (?:sec|mo|min))|^(?:just |please )?(?:paste|share|confirm|say|pick|"
    r"choose))"
)
_EXPECT = re.compile(
    r"^(?:you will (?:get|receive|hear|have|be getting)|expect) (?:an? |the )?(?:[\w-]+ )?"
    r"(?:reminder|nudge|ping|alert|notification|heads-up|update from me|from me|back from me)|"
    r"^you will be (?:reminded|notified|alerted)|^leave (?:it|that|this) (?:with|to) me"
)
_FETCHES = re.compile(
    r"(?:see (?:if|what|whether)(?! i (?:under|follow|have (?:this|that)|got))|find|grab|get|"
    r"have (?:it|that|them|the \w+)|do (?:it|that|so|a)|"
    r"handle|retry|try (?:again|that|it|another)|work on)\b"
)
_FOR_HERE = words("start end call note add put make share answer skip hold follow stop pause run")
_TALK = re.compile(
    r" ?(?:with|by|over|again|from the|it (?:this|simply|another|quick|short|brief)|this (?:way|"
    r"simply)|through|off|"
    r"there|here|that (?!to|in|on|for|now|right)\w|sure I|some|a few|one|my|your (?:lead|question))"
)


def undertaking(clause: str, sentence: str) -> Claim | None:
    if _WAIT.fullmatch(clause) and not re.search(r"think|\?", sentence):
        return Claim("imminent", "do", clause)
    offered = bool(_ON_YOUR_WORD.search(sentence))
    if _EXPECT.search(clause) and not offered:
        return Claim("promise", "remind", clause)
    if match := _WILL.search(clause):
        return None if offered else _intention(match)
    if match := _UNDER_WAY.search(clause):
        return _under_way(match, sentence)
    return None


def _intention(match: re.Match[str]) -> Claim | None:
    verb, rest = verbs.ONGOING.get(match["verb"], match["verb"]), match["rest"]
    text = verb + rest
    at_once = "will" not in match[0][:7]
    if verb in ("remember", "memorise", "memorize"):
        return Claim("own", "remember", text)
    if _FOLLOW_UP.match(text) and not at_once:
        return Claim("promise", verb, text)
    if verb in _FOR_HERE and _TALK.match(rest) and " your " not in rest:
        return None
    if re.match(r"call (?:it|this|that) (?!in|off|now)", text):
        return None
    works = (verb in verbs.KINDS and is_work(verb, rest)) or _FETCHES.match(text)
    if not works or text.startswith(("get straight", "get to the", "get this straight")):
        return None
    later = not at_once and _LATER.search(rest) and not re.search(r"\b(?:now|right away)\b", rest)
    # In "I'll book it for tomorrow", it is the booking that is later, not the work.
    if later and not verbs.kinds_of(verb) & {"schedule", "add", "book", "move"}:
        return Claim("promise", verb, text)
    return Claim("imminent", verb, text)


def _under_way(match: re.Match[str], sentence: str) -> Claim | None:
    verb, rest = verbs.ONGOING.get(match["verb"], ""), match["rest"]
    following = rest.split()
    if match["i"] and re.match(
        r"(?:keeping (?:an eye|watch|tabs)|monitoring|watching)", match[0][5:]
    ):
        return Claim("promise", "monitor", match[0])
    if verb != "handle" and (verb not in verbs.KINDS or not is_work(verb, rest)):
        return None
    if following[:1] == ["forward"] or verb in ("remember", "plan", "follow"):
        return None
    if not match["i"]:
        # "Sending it now" stands alone; "Sending mail is free" and "Looking at it, ..." go on.
        alone = sentence.rstrip(".! ").endswith(match[0]) and not FINITE.intersection(following)
        direct = not following or following[0] in DETERMINERS | PARTICLES
        short = len(following) < 7 and not any(w.endswith("s") for w in following[2:-1])
        if following[-1:] != ["now"] and not (alone and short and (direct or verb == "play")):
            return None
    return Claim("imminent", verb, match[0])
