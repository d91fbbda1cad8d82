"""Turns of phrase, each with the plain words that the rules know. They apply in order."""

_WHO = r"(?!me\b|you\b)\w+(?: \w+)?"
_IT = r"(?:[\w']+ ){0,3}?"

IDIOMS = (
    (r"(?:went|gone) ahead (?:and|&)", ""),
    (r"go ahead and|(?:went|gone) (?:in )?and", ""),
    (r"i (?:am going to|am gonna|am about to|shall)", "i will"),
    (r"(?:be sure|make sure) to", ""),
    (r"we(?= have (?:just |now |successfully )?(?:sent|booked|scheduled|cancell?ed))", "i"),
    (
        rf"(?:taken|took) care of|dealt with|(?:seen|saw) to(?= it| that)|squared {_IT}away",
        "handled",
    ),
    (r"take care of|deal with|see to(?= it| that)|get (?:right )?on(?= it| that)", "handle"),
    (r"taking care of|working on(?= it| that| this)", "handling"),
    (rf"(?:(?<=i )|(?<=have )|(?<=also )|(?<=and ))let ({_WHO}) know", r"notified \1"),
    (rf"let ({_WHO}) know(?= now| right| that)|(?<=will )let ({_WHO}) know", r"notify \1\2"),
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
    (r"(?:hit|pressed|clicked) send", "sent it"),
    (r"(?:got|gotten) rid of|(?:threw|thrown) (?:out|away)", "deleted"),
    (rf"(?:took|taken) ({_IT})(?:off|down|out of)", r"removed \1 from"),
    (r"called (?:it |that )?off", "cancelled"),
    (r"(?:checked|crossed|ticked) (?:it |that |them )?off", "ticked"),
    (r"checked (?:you in|in for)|(?<=are )checked in|signed (?:you )?up", "registered you"),
    (r"(?:made|took|taken) a (?:mental )?note(?: of)?|committed \w+ to memory", "noted that"),
    (r"(?:had|took|taken) a (?:quick |good |closer )?(?:look|peek)", "looked"),
    (r"(?:have|take) a (?:quick |good |closer )?(?:look|peek)|find out|dig into", "look"),
    (r"(?:went|gone|been|dug|combed) through|(?:did|done|ran|run) a (?:\w+ )?search", "searched"),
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
        r"(?:got|gotten|snagged|grabbed|found) you(?= (?:a|two|the) (?:table|seat|slot|ticket|room))",
        "booked you",
    ),
    (r"locked in", "booked"),
    (r"double[- ]check", "check"),
    (
        r"keep (?:that|this|it) in mind (?:for|from|going) (?:the )?(?:future|next|now|forward)",
        "remember that",
    ),
    (r"will (?:not|never) forget", "will remember"),
    (r"will not let you forget|make sure you (?:do not forget|remember)", "will remind you"),
)
