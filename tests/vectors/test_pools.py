import subprocess
import sys


def test_a_library_that_is_loaded_later_is_limited_too():
    program = """
from threadpoolctl import threadpool_info, threadpool_limits
from ruisui.vectors.pools import limiting_pools
with limiting_pools(1):
    import scipy.linalg
with threadpool_limits(2), limiting_pools(1):
    assert {pool["num_threads"] for pool in threadpool_info()} == {1}
"""
    subprocess.run([sys.executable, "-c", program], check=True)
