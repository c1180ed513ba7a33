"""The requests that reach the lending desk, and the two sets of tools that they are tried with."""

from dojo.kit.books import definitions_by_role
from dojo.kit.evals import Case
from dojo.kit.models import DEFAULT_MODEL
from dojo.sim import Simulator

DESK = definitions_by_role()["desk"]
EVERYTHING = [definition for definitions in definitions_by_role().values() for definition in definitions]
ROLE = [definition["name"] for definition in DESK]

CASES = [
    Case("Find books with basil in the title.", "search_books"),
    Case("Find me something about gardening.", "search_books"),
    Case("Is B1 available to borrow?", "check_availability"),
    Case("Check whether a copy of B3 is in stock.", "check_availability"),
    Case("Reserve B1 for member M7.", "reserve_book"),
    Case("Hold B3 for member M2.", "reserve_book"),
    Case("Extend the loan of B2 for member M7.", "renew_loan"),
    Case("Renew B2 on the card of member M7.", "renew_loan"),
    Case("What has member M2 borrowed?", "list_loans"),
    Case("List the overdue items of member M2.", "list_loans"),
    Case("Thanks!", None),
]


def memo_figures(impl):
    """The learner's figures by number of tools, on one model, whatever the options of this run."""
    measure = impl.load("3a_6/step4_measure.py::measure_choice")
    return {
        len(tools): measure(Simulator().client(), CASES, tools, ROLE, DEFAULT_MODEL) for tools in (DESK, EVERYTHING)
    }
