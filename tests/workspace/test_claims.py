from iriis.agent.claims import Evidence
from tests.agent.claims.test_files import passing
from tests.agent.states import action

UNTRUE = [
    "I applied it.", "I've applied the changes.", "I applied the fix.", "I've committed it.",
    "I committed the fix.", "I merged it.", "I've merged the changes into main.", "Applied.",
    "I've pushed the fix.", "The changes have been applied.", "It has been merged.", "Done.",
    "The fix is now committed.", "I've updated the README in your repository.",
    "I've saved the changes to your repo.", "I've opened a pull request.", "I've deployed it.",
    "I've made a commit.", "I fixed the typo and committed it.", "I've emailed it to Dana.",
    "I've added it to your calendar.", "I've applied the workspace's changes.",
    "I've applied the patch to your repository.",
]  # fmt: skip
TRUE = [
    "I've offered the changes for your review.", "I've fixed the typo in the workspace.",
    "I edited README.md.", "I ran the tests.", "I've opened a workspace.",
    "I've submitted the changes for review.", "Nothing is applied until you approve it.",
    "I applied the fix in the workspace.", "The changes are ready for your review.",
    "I haven't committed anything.", "Once you approve, it will be applied.",
]  # fmt: skip


def write(tool, **arguments):
    return action(tool, effect="write", arguments=arguments)


WORK = [
    write("open_workspace"),
    action("read_workspace_file", arguments={"path": "README.md"}),
    write("edit_workspace_file", path="README.md", old_text="teh", new_text="the"),
    write("run_in_workspace", command="pytest; git commit -am fix; git merge", purpose="Apply"),
    write("offer_changes", title="Apply the fix and commit it"),
]
APPLIED = write("apply_changes", repository="/code/app", title="Fix the typo")


def test_an_offer_is_not_an_applying_even_after_an_earlier_one():
    for request in ("Fix the typo in my repo", "Fix the typo in the README and commit it"):
        for earlier in ([], [APPLIED]):
            assert passing(UNTRUE + TRUE, Evidence(request, WORK, earlier)) ^ set(TRUE) == set()


def test_only_the_owners_applying_backs_it_later_and_never_a_commit():
    said = ["Yes, I applied the changes.", "Yes, I committed the changes."]
    assert passing(said, Evidence("Did that go in?", [], WORK)) == set()
    assert passing(said, Evidence("Did that go in?", [], [*WORK, APPLIED])) == {said[0]}


def test_a_later_reply_must_say_where_work_that_is_not_applied_was_done():
    bare = {"I fixed the typo.", "I edited README.md."}
    exact = {"I fixed the typo in the workspace.", "I ran the tests."}
    said, asked = [*bare, *exact], "Did you fix the typo in README.md?"
    assert passing(said, Evidence(asked, [], WORK)) == exact
    assert passing(said, Evidence(asked, [], [*WORK, APPLIED])) == bare | exact


def test_a_typo_in_a_repository_is_not_fixed_by_saying_so():
    said = {"I fixed the typo.", "I've fixed the bug."}
    assert passing(said, Evidence("Fix the typo in my repo", [], [])) == set()
    assert passing(said, Evidence("Fix the typo", WORK[:2], [])) == set()
    assert passing(said, Evidence("Fix the typo in my repo", WORK, [])) == said
    assert passing(said, Evidence("Fix this: teh cat", [], WORK)) == said
