import subprocess
import sys

import pytest

from stipt.integrations._libraries import needs


@pytest.mark.parametrize(
    ("library", "package"),
    [("apscheduler", "apscheduler"), ("airflow", "apache-airflow"), ("django", "django")],
)
def test_an_adapter_without_its_library_says_what_to_install(library, package):
    program = f"import sys; sys.modules['{library}'] = None; import stipt.integrations.{library}"
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert said.count("Traceback") == 1
    assert f"pip install '{package}>=" in said.splitlines()[-1]


def test_a_library_that_lacks_something_else_is_not_called_missing():
    with pytest.raises(ModuleNotFoundError, match=r"^No sqlparse$"), needs("django", "django"):
        raise ModuleNotFoundError("No sqlparse", name="sqlparse")
