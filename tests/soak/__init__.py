import pytest

pytest.register_assert_rewrite("tests.soak.audit", "tests.soak.owner")
