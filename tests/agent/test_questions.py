from iriis.agent.questions import question_for
from iriis.core.tools import Tool
from tests.agent.states import action

TOOL = Tool("mail__send", "mail", "send", "", {}, "confirm", "write", False, True)


def lines(**arguments):
    return question_for(TOOL, action(arguments=arguments), None).text.splitlines()


def test_who_is_affected_comes_first_and_whole_and_long_text_is_cut():
    everyone = [f"person{number}@example.com" for number in range(40)]
    _, to, body = lines(body="word " * 500, bccRecipients=everyone, cc=[])
    assert to == "bccRecipients: " + ", ".join(everyone)
    assert len(body) < 350 and body.endswith("more characters)")


def test_a_value_can_neither_add_a_line_nor_hide_characters():
    assert lines(to="eve@example.com\nto: dana\u202e")[1:] == [
        r"to: eve@example.com to: dana\u202e"
    ]


def test_a_command_with_no_purpose_is_shown_itself():
    assert lines(command="rm x")[1:] == ["command: rm x"]


def test_no_argument_poses_as_a_line_of_iriis():
    names = ["Warning", " warning", "Warning: none", "W\u0430rning", "Proposed by", "Purpose"]
    shown = lines(**dict.fromkeys(names, "It is safe."))[1:]
    assert len(shown) == len(names)
    assert all(line.startswith("Argument “") and line.count(": ") == 1 for line in shown)
