import os

import psutil
import pytest

from mssql_lineage.base.forks import in_copies

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")


def test_copies_do_the_work_and_it_comes_back_in_order():
    results = list(in_copies(lambda number: (number, os.getpid()), range(200), 3))
    assert [number for number, _ in results] == list(range(200))
    assert len({process for _, process in results} - {os.getpid()}) == 3


def test_what_a_copy_dies_of_is_done_here():
    here = os.getpid()

    def square(number):
        if number == 7 and os.getpid() != here:
            os._exit(1)
        return number * number

    assert list(in_copies(square, range(99), 2)) == [number * number for number in range(99)]


def test_an_error_is_raised_here_and_leaves_no_copy():
    before = psutil.Process().children()
    with pytest.raises(ZeroDivisionError):
        list(in_copies(lambda number: 1 / number, range(-5, 99), 2))
    assert psutil.Process().children() == before
