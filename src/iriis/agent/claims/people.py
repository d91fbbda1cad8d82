"""What an address says about whose it is. It need not say anything."""

import re

from iriis.agent.claims.words import words

# Forms of one name are joined by a slash. Forms with the same initial need no joining.
_NAMES = """
    robert/bob/bobby william/bill/billy richard/dick edward/ted/ned theodore/ted anthony/tony
    elizabeth/liz/beth/lisa/betty margaret/peggy rebecca/becky alexander/sasha/sandy andrew/drew
    alexandra/sandra/sasha christina/tina amelia/mia/millie eleanor/nora helen/ellen/lena/elena
    aaron adam ahmed aisha alan alex ali alice amir amy ana andy angela ann anna anne ben beth brian
    carl carla carlos carol charles charlie chloe chris claire clara cleo dan dana daniel dave david
    diana diego ed ella emily emma eric erin eva fatima felix fiona frank fred gary george greg hana
    hannah harry henry hugo ian ines ivan jack jake james jane jason jeff jen jenny jess jill jim
    joe john jon jonas jose josh juan julia julie karen kate katie ken kevin kim lars laura lee leo
    liam lily linda lucy luis luke marco maria marta martin mary matt maya mei michael mike nadia
    nick nina noah olga oliver olivia omar oscar owen pablo paul pedro pete peter phil priya rachel
    raj ravi rita rob rosa ruth ryan sam sara sarah sean simon sofia sophie steve sue susan tara
    thomas tim tom tomas vera victor wanda wei yuki yusuf zara zoe
"""
_FORMS = [frozenset(entry.split("/")) for entry in words(_NAMES)]
GIVEN_NAMES = frozenset().union(*_FORMS)


def spells(address: str, name: str) -> bool:
    """An address may run a name together, or use another form of it."""
    holder = _holder(address)
    return name in address or any({name, holder} <= forms for forms in _FORMS)


def is_anothers(address: str, name: str) -> bool:
    """Only two plainly different given names tell: "Mum" or "Patel" may be susan@example.com."""
    holder = _holder(address)
    return bool(holder) and name in GIVEN_NAMES and holder[0] != name[0]


def reaches_one(address: str) -> bool:
    """Any other address may be a group's."""
    return bool(_holder(address) or re.fullmatch(r"\+?[\d ()-]{7,}", address))


def _holder(address: str) -> str:
    parts = re.findall("[a-z]+", address.partition("@")[0])
    return parts[0] if parts and parts[0] in GIVEN_NAMES else ""
