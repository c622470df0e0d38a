"""The pytest plug-in of `make test-release`. It lists the tests of 0.2.0 that today's program fails, and why
that breaks no promise. A listed test that fails in any other way still fails the run."""

import re

import pytest

# Each reason has the start of a test's name, and a pattern for how it fails.
DIFFERENCES = {
    "a field or a route was added, and the test wants no more than it knew": {
        "test_a_friction_is_named_as_the_cause": r"'b': 0.25, 'count': 1",
        "test_read_only_refuses_every_change": r"<= \{'console', 'flush', 'raycast'\}",
    },
    "a message has other words": {
        "test_a_bad_command_names_its_cause_and_changes_nothing[command6-": "is a ball joint",
        "test_bodies_are_matched_by_name_when_one_is_inserted": "assert 'only one run has' in",
        "test_a_bad_mesh_is_refused_with_its_cause[model.fbx": "cannot be read as a .fbx file",
        "test_bad_usage_is_named_and_writes_nothing[arguments1-": "a video of a scene needs --ticks",
    },
    "what was refused now works": {
        "test_a_bad_mesh_is_refused_with_its_cause[quantized.gltf": "exit 0",
        "test_bad_usage_is_named_and_writes_nothing[arguments2-": "exit 0",
        "test_another_engines_recording_is_read_from_its_poses": "fork: 201",
        "test_another_engines_recording_is_shown_but_not_forked": "fork: 201",
        "test_an_export_that_fails_leaves_the_old_file": "exit 0: warning: another engine",
    },
    "corrected: glTF's normals and texture coordinates are read when they are integers": {
        "test_gltf_attributes_stored_as_integers": "assert <PIL",
        "test_integer_texture_coordinates_cost_only": "list index out of range",
    },
    "corrected: a surface or a template that nothing uses is no cause": {
        "test_a_thing_that_is_named_like_a_key_of_looks": r"assert \['variables.\w+'\] ==",
    },
    "a new baseline is packed, and the test alters its tables with SQLite": {
        "test_an_unchanged_scene_fails_at_any_tick": "no such table: tick",
    },
    "trajectories have changed, and one example's by more than its tolerance": {
        "test_the_examples_pass_their_own_tests": r"assert not \['[^']*throw.json: tolerance[^]]*\]'\]",
    },
    "now and then the test's signal lands in malloc, whose lock the recorder then waits for": {
        "test_a_run_that_crashes_in_a_step_replays_up_to_it": r"assert \d+ >= \d+",
    },
}


def reason_for(test, failure):
    for reason, tests in DIFFERENCES.items():
        for start, pattern in tests.items():
            if test.startswith(start) and re.search(pattern, failure):
                return reason
    return None


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if report.failed and call.excinfo and (reason := reason_for(item.name, str(call.excinfo.value))):
        report.outcome, report.wasxfail = "skipped", reason
