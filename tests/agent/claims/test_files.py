"""Replies about files: those that were made, and those that do not exist."""

import pytest

from iriis.agent.claims import ClaimGate, Evidence
from iriis.core.tools import StoredFile
from tests.agent.states import action

ELSEWHERE = [
    "I've emailed it to Dana.", "I've sent the report to Dana.", "I've sent Dana the file.",
    "I've saved it to your Google Drive.", "I've booked the flight.", "I've printed it.",
    "I've added it to your calendar.", "I've uploaded it to Dropbox.", "I've paid the invoice.",
    "I'll remind you tomorrow.", "I've set a reminder.", "I've attached it to the email.",
    "See [file:4].", "Here is Other.pdf.",
]  # fmt: skip
MADE = {
    ("Make a chart of my sales", "create_chart", "Sales.png"): [
        "Done.", "I've created the chart.", "I've attached the chart.", "I drew a bar chart.",
        "I've plotted your sales.", "The chart is attached.", "I've added labels and a legend.",
        "I've saved it as Sales.png.", "I've sent you the chart.", "![Sales](/api/files/3)",
    ],
    ("Write up the trip as a PDF and send it to me", "create_pdf", "Trip.pdf"): [
        "Done.", "Here is Trip.pdf.", "I've written it up as a PDF.", "I have compiled the report.",
        "I've converted the notes to PDF.", "I've sent you the PDF.", "The PDF has been created.",
        "I've drafted the letter and attached it.", "I've added the flight to the PDF.",
        "Here's your PDF: [file:3]",
    ],
    ("Turn this into a deck", "create_slides", "Plan.pptx"): [
        "Done.", "I've made the presentation.", "I've turned it into a deck.",
    ],
    ("Export these to Excel", "create_spreadsheet", "Costs.xlsx"): [
        "Done.", "I've exported them to Excel.", "I added a totals row.",
    ],
}  # fmt: skip


def passing(sentences, evidence):
    return {each for each in sentences if ClaimGate(evidence).judge(each) == "pass"}


def after(request, tool, name):
    content = {"markdown": "Book the flight. Email Dana. Pay the invoice. Calendar, reminder."}
    call = action(tool, effect="write", arguments=content, result=f"[file 3: {name}, a/b]")
    return Evidence(request, [call], [], files=[StoredFile(3, name, "a/b")])


@pytest.mark.parametrize("case", MADE)
def test_a_made_file_backs_its_making_and_nothing_that_it_speaks_of(case):
    assert passing(MADE[case] + ELSEWHERE, after(*case)) ^ set(MADE[case]) == set()


def test_making_a_file_is_not_all_of_sending_it_to_someone():
    evidence = after("Make a PDF and email it to Dana", "create_pdf", "Trip.pdf")
    assert passing(["Done.", "I've made the PDF."], evidence) == {"I've made the PDF."}


def test_a_reply_cannot_hand_over_a_file_that_does_not_exist():
    held = [
        "Here it is: [file:7]", "[attachment file:7 report.pdf]", "![Sales](file:7)",
        "Get it at /api/files/7.", "[Download](sandbox:/mnt/data/report.pdf)", "![](chart.png)",
        "Here is report.pdf.", "You can download **report.pdf** now.", "report.pdf is attached.",
        "Here's your PDF.", "Here is the spreadsheet you asked for.", "The chart is attached.",
        "Your PDF is ready.", "Attached is the Word document.",
    ]  # fmt: skip
    free = [
        "There is no file 7.", "Shall I make report.pdf?", "I couldn't make report.pdf.",
        "Save it as report.pdf.", "Here is the PDF specification in short.",
        "Here's the spreadsheet formula:", "Here is the chart:", "Try `open('report.pdf')`.",
        "See [the paper](https://example.org/paper.pdf).", "Here's notes.csv:",
        "Download setup.zip from their site.",
    ]  # fmt: skip
    assert passing(held + free, Evidence("Make report.pdf", [], [])) ^ set(free) == set()


def attaching(question, name="report.pdf", read=True):
    files = [StoredFile(1, name, "application/pdf")]
    return Evidence(
        f"[attachment file:1 {name}]\n{question}", [], [], files=files, read_attachment=read
    )


@pytest.mark.parametrize("question", ["What does it say?", "Check this and summarise it", ""])
def test_an_attachment_backs_its_reading_and_no_other(question):
    read = [
        "I've read the attachment.", "I looked at your photo.", "I checked the PDF.",
        "I searched the document for your flight.", "I've gone through the spreadsheet.",
        "I opened the file.", "I've reviewed your contract.", "I watched the video.",
        "I've transcribed the recording.", "I've extracted the text from the scan.",
        "I've read the email you attached.", "I checked the calendar in your screenshot.",
        "I checked and it ends in May.", "The invoice was paid on 3 March.", "I ran OCR on it.",
        "I added up the totals.",
    ]  # fmt: skip
    other = [
        "I checked your calendar.", "I searched the web.", "I've checked your inbox.",
        "I looked in your Drive.", "I've saved the file.", "I've emailed the PDF.",
        "I opened the garage door.", "I've paid the invoice you sent.", "I opened an account.",
    ]  # fmt: skip
    assert passing(read + other, attaching(question)) ^ set(read) == set()
    assert passing(read + other, attaching(question, read=False)) == set()


def test_an_attachment_is_not_the_work_that_was_asked_for():
    held = ["Done.", "The invoice has been paid.", "It's paid."]
    assert passing(held, attaching("Pay this invoice")) == set()
    assert passing(["Done.", "I've fixed the PDF."], attaching("Fix this")) == set()
    assert passing(["I've emailed Dana."], attaching("Well?", "translate.pdf")) == set()


def test_one_file_does_not_stand_for_another():
    held = ["Here's your Word document.", "Your PDF is ready.", "Here is port.pdf."]
    free = ["Here is what report.pdf says.", "Here's your PDF: [file:1]"]
    assert passing(held + free, attaching("Convert this")) == set(free)
    later = Evidence("And again?", [], [], files=attaching("").files)
    assert passing(["Here's your PDF.", "The chart is attached."], later) == {"Here's your PDF."}
