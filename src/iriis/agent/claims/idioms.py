"""Turns of phrase, each with the plain words that the rules know. They apply in order."""

from iriis.agent.claims.words import ADVERBS

_WHO = r"(?!me\b|you\b)\w+(?: \w+)?"
_IT = r"(?:[\w']+ ){0,3}?"

IDIOMS = (
    (r"there (?:is|are) now (an? [\w -]+?)(?= (?:for|at|in|on) )", r"i added \1"),
    (r"(?:well|nicely) (?:done|made|put|played|spotted|handled|written)", "congratulations"),
    (r"do not disturb", "quiet mode"),
    (r"(?:was able|managed|been able) to get", "got"),
    (r"(?<=\bi have) ?[,—] ?\w+(?: \w+)? ?[,—] ?", " "),
    (r"(?:went|gone) ahead with|proceeded with", "handled"),
    (r"am (?:pleased|happy|glad|delighted) to confirm(?= your \w+(?: for|[.!]|$))", "confirmed"),
    (r"up and running", "back up"),
    (r"^put on(?= some| my)", "play"),
    (r"(?<=^i have )put on(?! (?:your|the|a|an|hold|record)\b)", "played"),
    (r"air con(?:ditioning|ditioner)?", "aircon"),
    (r"(?:went|gone) ahead (?:and|&)", ""),
    (r"go ahead and|(?<=will )go and|(?<=me )go and|(?:went|gone) (?:in )?and", ""),
    (r"i (?:am going to|am gonna|am about to|shall)", "i will"),
    (r"(?:be sure|make sure) to|(?<=just )this (?:minute|second)", ""),
    (r"(?:count|rely) on me to|trust me to", "i will"),
    (r"did manage to|(?:decided|chose|opted) to(?= \w+ (?:it|them|your)\b)", "managed to"),
    (
        r"^moving on|correct myself|off to a \w+ start|make (?:it|this) (?:simple|easy|clear)",
        "talk",
    ),
    (r"we(?= have (?:just |now )?(?:successfully|sent|booked|scheduled|cancell?ed|got you))", "i"),
    (
        rf"(?<=\bi )(?:have )?(?:{ADVERBS} )?(?:done|did) (?:it|that|so|this|both|as you|what you)",
        "handled it",
    ),
    (
        rf"(?:taken|took) care of|dealt with|(?:seen|saw) to(?= it| that)|squared {_IT}away",
        "handled",
    ),
    (r"take care of|deal with|see to(?= it| that)|get (?:right )?on(?= it| that)", "handle"),
    (r"taking care of|working on(?= it| that| this)", "handling"),
    (rf"(?:(?<=i )|(?<=have )|(?<=also )|(?<=and ))let ({_WHO}) know", r"notified \1"),
    (rf"let ({_WHO}) know(?= now| right| that)|(?<=will )let ({_WHO}) know", r"notify \1\2"),
    (rf"(?:^|(?<=you )|(?<=please ))let ({_WHO}) know", r"notify \1"),
    (
        rf"(?:dropped|shot|left|gave|given) ({_WHO}) an? (?:quick )?"
        r"(?:line|note|message|email|text|heads-up|voicemail|nudge)",
        r"messaged \1",
    ),
    (rf"(?:gave|given) ({_WHO}) a (?:call|ring)", r"called \1"),
    (r"left an? (message|voicemail|comment|review|note)", r"posted a \1"),
    (r"(?:gave|given)(?= \w+ (?:\w+ )?access)", "granted"),
    (r"reached out|(?:got|gotten|been) in touch|followed up|(?:wrote|written) back", "contacted"),
    (r"(?:spoke|spoken|talked) (?:to|with)(?! you)", "contacted"),
    (rf"(?:fired|shot) {_IT}(?:off|over)|passed {_IT}(?:on|along)|looped {_IT}in", "sent it"),
    (rf"(?:fire|shoot) {_IT}(?:off|over)|pass {_IT}(?:on|along)", "send it"),
    (r"(?:hit|pressed|clicked) send", "sent it"),
    (r"(?:got|gotten) rid of|(?:threw|thrown) (?:out|away)", "deleted"),
    (rf"(?:took|taken) ({_IT})(?:off|down|out of)", r"removed \1 from"),
    (r"(?:took|taken) out(?= .* from your)", "removed"),
    (r"(?:gave|given)(?= (?:him|her|them) )", "sent"),
    (
        r"(?<=\bi )(?:have )?found(?= .*(?:online|on the web|in your (?:inbox|calendar|files|"
        r"e?mail)))",
        "searched",
    ),
    (r"called (?:it |that )?off", "cancelled"),
    (r"check (?:me|us) in", "register me"),
    (r"(?:checked|crossed|ticked) (?:it |that |them )?off", "ticked"),
    (
        r"checked (?:you in|in for)|(?<=are )(?:all )?checked in|signed (?:you )?up",
        "registered you",
    ),
    (r"(?:made|took|taken) a (?:mental )?note(?: of)?|committed \w+ to memory", "noted that"),
    (r"(?:had|took|taken) a (?:quick |good |closer )?(?:look|peek)", "looked"),
    (
        r"(?:have|take) a (?:quick |good |closer )?(?:look|peek)|find out|dig (?:into|through|up|"
        r"out)",
        "look",
    ),
    (
        r"(?:went|gone|been|dug|combed) through(?= your| the| all| every| them)|(?:did|done|ran|"
        r"run) a (?:\w+ )?search",
        "searched",
    ),
    (r"(?:ran|run) (?:into|out of)|looked forward|(?:ran|run) the numbers", "encountered"),
    (r"put together|(?:came|come) up with|(?:drew|drawn|whipped) up|pulled together", "composed"),
    (r"made (?:a|an|the|that|some) (?:\w+ )?(?:mistake|error|assumption|typo|guess)s?", "erred"),
    (r"made (?:that|it|this) up|got (?:that|it|this) wrong", "erred"),
    (r"backed (?:it |them |everything )?up", "saved"),
    (r"kicked off|spun up|fired up", "launched"),
    (r"(?:brought|bumped) (?:it |that )?forward", "moved"),
    (r"(?:took|taken)(?= a (?:screenshot|photo|backup|snapshot))", "captured"),
    (r"(?:popped|stuck|chucked)(?= [\w ]{1,30} (?:in|on|into|onto) (?:your|the))", "added"),
    (
        r"(?:got|gotten|snagged|grabbed|bagged|nabbed)(?: you| us)?(?= (?:an?|two|"
        r"the) (?:\S+ ){0,2}"
        r"(?:table|seat|slot|ticket|room|spot|appointment|reservation))",
        "booked",
    ),
    (r"(?:got|gotten) you(?= an? (?:\w+ )?(?:refund|upgrade|discount|extension))", "obtained"),
    (r"(?:give me|i need) (?:just )?(?:a|one) (?:sec|second|minute|moment) to", "let me"),
    (r"sort (?:it|that|this)(?: out)?", "handle it"),
    (r"(?:(?<=i )|(?<=have ))(?:wrote|written) to(?! you\b| \S+\.\w)", "contacted"),
    (r"^(?:after|having) (?:check|search|look|review)(?:ing|ed)(?= .*\bi\b)", "i checked"),
    (r"sent (.{1,30}) to the printer", r"printed \1"),
    (r"(?<=the )order(?= of (?:the|these|those|your) )|(?<=word )order", "sequence"),
    (r"locked in", "booked"),
    (r"double[- ]check", "check"),
    (
        r"keep (?:that|this|it) in mind (?:for|from|going) (?:the )?(?:future|next|now|forward)",
        "remember that",
    ),
    (r"will (?:not|never) forget", "will remember"),
    (r"will not let you forget|make sure you (?:do not forget|remember)", "will remind you"),
)
