"""What memory refuses to hold. It would go to a model's provider with every prompt."""

import re

from iriis.core.secrets import MASK, redact

_WORD = r"""pass(?:word|phrase|code)|passwort|contraseña|mot\ de\ passe|pwd?
    |(?:seed|recovery)\ (?:phrase|words)"""
_CODE = r"""pins?|puk|cv[vc]2?|otp|ssn|social\ security|combination
    |passcode|keypad|unlocks\ with
    |(?:security|access|backup|recovery|alarm|unlock|door|gate|safe|2fa|garage|entry|lock(?:er|box)?)
        \ codes?
    |code\ (?:for|to|of)\ (?:the|my)\ (?:\w+\ )?(?:door|safe|alarm|gate|lock|phone)"""
_KEY = r"secret|token|(?:api|access|secret|private|licen[cs]e|ssh|wi-?fi|encryption|recovery)\ ?key"
# Up to a few words, such as "for the bank", and then the link to the value.
_IS = r""",?(?:\ [^\s:=]{1,40}){0,6}?
    (?:\ (?:is|was|are|ist|es|est|to|as)\b:?|['’]s\b|\ ?[:=])\ *(?:now\ )?"""
# After "password is", these begin a remark about it.
_REMARK = r"""(?:in|on|at|an?|the|my|his|her|their|not|too|very|no|kept|stored|saved|written|weak
    |strong|long|short|old|secure|required|needed|managed|changed|reset|due|expir\w+|set|same
    |different|forgotten|lost|unknown|wrong|about|going|be|log|get|open|access|use
    |leaked|stolen|hacked|compromised|updated|shared|rotated|protected|being|still|never|by)\b"""
_ODD = r"""["'“‘`]?(?=\S*(?:\d|[!@\#$%^&*_+]\S))\S{6,}"""

_SECRETS = re.compile(
    rf"""
      \b(?:{_WORD})\b (?: {_IS}(?!{_REMARK})\S | \ (?:{_ODD}|["'“‘`]\S) )
    | ,\ password\ \w+\W*$
    | \b(?:log-?in|credentials)\b{_IS}\S{{1,80}}\ (?:/|and|with)\ {_ODD}
    | \banswer\ (?:\S+\ ){{1,4}}security\ question{_IS}(?!{_REMARK})\S
    | \bsecurity\ answer{_IS}(?!{_REMARK})\S
    | (?<!\S){_ODD}\ (?:is|as)(?:\ \S+){{1,4}}?\ (?:{_WORD})\b
    | \b(?:{_CODE})\b (?:\ number|\ code)? (?:{_IS}|\ )["'“‘`\#]?\d(?:[\ -]?\d){{2}}
    | \b\d{{4,8}}\ (?:is|as)(?:\ \S+){{1,4}}?\ (?:{_CODE})\b
    | \b(?:{_KEY})\b (?:{_IS}|\ )(?=\S*\d)(?=\S*[a-z])\S{{8,}}
    """,
    re.I | re.X,
)
_CARD = re.compile(r"(?<![\w+-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w-])")


def holds_secret(text: str) -> bool:
    text = " ".join(text.split())
    if MASK in redact(text) or _SECRETS.search(text):
        return True
    return any(map(_is_card_number, _CARD.findall(text)))


def _is_card_number(written: str) -> bool:
    digits = [int(each) for each in reversed(written) if each.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])) % 10 == 0
