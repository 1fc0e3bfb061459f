"""The end-to-end tests that cannot run under wine or qemu, by their reason."""

OF_BOTH = {
    "it sets a limit of Linux, which the emulator meets before the program does": [
        "test_binaries",
        "test_breakpad_files",
        "test_merging_many_small_profiles_reserves_little_memory",
        "test_running_out_of_memory_costs_one_profile",
        "test_too_few_descriptors",
        "test_too_few_descriptors_to_reach_a_server",
        "test_too_few_processes",
    ],
    "it copies the program beside a stand-in for the worker, and here the program is a script": [
        "test_a_failure_costs_only_its_module",
        "test_a_missing_worker_is_named",
        "test_a_worker_that_cannot_start",
        "test_an_address_is_asked_for_once_and_another_build_never",
    ],
    "it needs this machine's own vDSO": ["test_the_vdso"],
}

OF_WINE = {
    "it mounts a file system, which wine's server does not see": [
        "test_a_full_disk_keeps_the_earlier_output",
        "test_a_full_disk_names_the_output",
        "test_a_read_only_cache_is_not_claimed_to_be_cleared",
        "test_a_temporary_directory_that_cannot_be_written",
        "test_a_cache_that_cannot_be_written_costs_no_name",
    ],
    "it makes a symbolic link, which wine shows as a plain file or folder": [
        "test_links_are_followed_within_the_sysroot",
        "test_no_path_leaves_the_sysroot[absolute-link]",
        "test_no_path_leaves_the_sysroot[debug-link]",
        "test_no_path_leaves_the_sysroot[relative-link]",
        "test_only_what_it_downloaded_is_removed_or_replaced",
    ],
    "Windows has no SIGTERM": [
        "test_a_download_under_way_is_seen_by_no_one[15]",
        "test_an_interrupt_leaves_no_scratch_files[15]",
    ],
    "it makes a file whose name Windows forbids": [
        "test_a_module_is_found_by_its_id_and_never_by_a_path_or_name_alone",
        "test_a_windows_module_is_filed_under_its_pdb[t./t.pdb-folder]",
    ],
    "wine's Schannel checks no certificate, and its chain engine ignores SSL_CERT_FILE": [
        "test_https_checks_the_certificate"
    ],
    "it makes a folder's removal fail in a way that only Linux has": [
        "test_a_failed_clean_up_is_a_warning"
    ],
    "it takes this machine for the one that ran perf, which Windows never is": [
        "test_another_machines_side_files_are_not_taken_from_this_one"
    ],
    "Windows' cache is elsewhere, and has a test of its own": ["test_path"],
}

SKIPS = {"windows": OF_BOTH | OF_WINE, "aarch64": OF_BOTH}
