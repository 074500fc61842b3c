import resource
import shutil
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.sandbox.order import interleave
from tests.sandbox.bench import linux_only, running_in


def stderr_parts(bench):
    ranges = struct.iter_unpack("<QQ", bench.log.with_suffix(".err").read_bytes())
    return [bench.log.read_bytes()[start:end] for start, end in ranges]


@linux_only
def test_streams_keep_their_order_and_are_told_apart(bench):
    bench.run("echo a; echo b >&2; echo c >/dev/stderr; echo d; echo e >&2")
    assert bench.output == "a\nb\nc\nd\ne\n"
    assert stderr_parts(bench) == [b"b\nc\n", b"e\n"]
    bench.run("echo a")
    assert not bench.log.with_suffix(".err").exists()


@given(st.binary(), st.binary(), st.lists(st.sampled_from([1, 2])))
def test_interleaving_keeps_every_byte(out, err, writes):
    pieces = interleave({1: out, 2: err}, writes)
    assert [b"".join(chunk for pipe, chunk in pieces if pipe == wanted) for wanted in (1, 2)] == [out, err]


def test_many_writes_to_both_streams_are_all_kept(bench):
    bench.python("import os\nfor n in range(30_000): os.write(1 + n % 2, b'%d\\n' % n)")
    assert sorted(map(int, bench.output.split())) == list(range(30_000))
    assert b"".join(stderr_parts(bench)).split() == [b"%d" % n for n in range(1, 30_000, 2)]


@linux_only
@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_node_loses_nothing_when_it_exits_at_once(bench):
    bench.run(["node", "-e", "for (let n = 0; n < 5000; n++) console.log('x'.repeat(99)); process.exit(1)"])
    assert len(bench.output) == 500_000


def test_a_secret_is_masked_though_the_other_stream_interrupts_it(bench):
    bench.run("printf sword; sleep 0.05; echo oh >&2; sleep 0.05; printf 'fish sw'", secrets=("swordfish",))
    assert bench.output == "oh\n*** sw"


def test_the_output_limit(bench):
    assert bench.run("printf 12345", output_limit=5).ending == "exited"
    assert bench.run("yes", output_limit=100_000).ending == "output_limit"
    assert (bench.log.stat().st_size, running_in(bench.work)) == (100_000, [])


@linux_only
def test_a_log_that_cannot_grow_ends_the_command(bench):
    bench.run("echo $PPID")
    resource.prlimit(int(bench.output), resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))
    outcome = bench.run("yes")
    assert outcome.error == "cannot save the output: File too large; only its first MiB is kept"
    assert (outcome.ending, bench.log.stat().st_size) == ("error", 1 << 20)
    assert running_in(bench.work) == []
    assert bench.run("echo fine").exit_code == 0
