"""Libraries from APKs, always of the ABI and build that ran."""

import json
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.sources import android, debug_id, outcome, profile_of, sym, write, zip_of

V6, V7 = "lib/armeabi/libpond.so", "assets/armeabi-v7a/libpond.so"
TWO_ABIS = {V6: android("armv6.so"), V7: android("armv7.thumb.szip"), "classes.dex": b"dex"}
ASHMEM = "/dev/ashmem/libpond.so"
HEX = ["libpond.so+0x1004"]


@pytest.mark.parametrize(
    "member, file, digit",
    [
        ("libpond.so", "armv7.so", 2),
        ("assets/libpond.so", "armv7.szip", 2),
        (V7, "armv7.thumb.szip", 2),
        (V7, "armv7.thumb.xz", 2),
        (V6, "armv6.arm.szip", 1),
        ("base/lib/x86/libpond.so", "x86.x86.szip", 5),
        ("jni/arm64-v8a/libpond.so", "arm64.so", 4),
    ],
)
@pytest.mark.parametrize(
    "flag, method", [("--apk", zipfile.ZIP_STORED), ("-s", zipfile.ZIP_DEFLATED)]
)
def test_a_library_anywhere_and_packed_any_way(symbolicate, member, file, digit, flag, method):
    write("app.apk", zip_of({member: android(file)}, method))
    found = outcome(symbolicate, profile_of((ASHMEM, digit)), flag, "app.apk")
    assert (found.names, found.status) == ([file.split(".")[0]], "resolved")
    assert found.module["file"] == f"app.apk!/{member}"


def test_alignment_padding_is_not_damage(symbolicate):
    with zipfile.ZipFile("app.apk", "w") as apk:
        member = zipfile.ZipInfo("lib/arm64-v8a/libpond.so")
        member.extra = bytes(3)
        apk.writestr(member, android("arm64.so"))
        member.extra = b""  # For the central directory.
    assert outcome(symbolicate, profile_of((ASHMEM, 4)), "--apk", "app.apk").names == ["arm64"]


@pytest.mark.parametrize(
    "modules, flags, name, status",
    [
        ([(f"/data/app/a.apk!/{V7}", 1)], ["--abi", "armeabi-v7a"], "armv6", "resolved"),
        ([(ASHMEM, 3)], ["--abi", "armeabi-v7a"], HEX[0], "mismatch"),
        ([(ASHMEM, 3)], ["--abi", "armeabi-v7a", "--ignore-id"], "armv7", "unverified"),
        ([f"/data/app/a.apk!/{V7}"], ["--abi", "armeabi"], "armv7", "unverified"),
        (["/data/app/a.apk!/assets/armeabi/libpond.so"], [], "armv6", "unverified"),
        (["/data/app/a/lib/arm64/libpond.so"], [], HEX[0], "mismatch"),
        (["/data/app/a/lib/arm/libpond.so"], [], HEX[0], "ambiguous"),
        (["/data/app/a/lib/arm/libpond.so"], ["--abi", "armeabi"], "armv6", "unverified"),
        ([ASHMEM], ["--abi", "armeabi-v7a"], "armv7", "unverified"),
        ([ASHMEM], ["--abi", "x86"], HEX[0], "mismatch"),
        ([ASHMEM, "/data/app/a.apk!/lib/armeabi/libz.so"], [], "armv6", "unverified"),
        ([ASHMEM], [], HEX[0], "ambiguous"),
        (["/system/lib/libpond.so"], ["--abi", "armeabi"], HEX[0], "missing"),
    ],
)
def test_the_abi_is_chosen_by_id_then_path_then_flag(symbolicate, modules, flags, name, status):
    write("app.apk", TWO_ABIS)
    profile = profile_of(*modules, abi="arm-eabi-gcc3")
    found = outcome(symbolicate, profile, "--apk", "app.apk", *flags)
    assert (found.names[0], found.modules["libpond.so"]["status"]) == (name, status)
    if status == "ambiguous":
        assert "--abi" in found.tried and V6 in found.tried and V7 in found.tried


def test_the_profiles_architecture_rules_out_others(symbolicate):
    write("app.apk", {**TWO_ABIS, "lib/x86/libpond.so": android("x86.so")})
    found = outcome(symbolicate, profile_of(ASHMEM, abi="x86-gcc3"), "--apk", "app.apk")
    assert found.names == ["x86"]


def test_another_architecture_refuses_a_binary_and_casts_doubt_on_a_sym_file(symbolicate):
    profile = profile_of(ASHMEM, abi="arm-eabi-gcc3")
    write("libpond.so", android("x86.so"))
    assert outcome(symbolicate, profile, "-s", "libpond.so").status == "mismatch"
    write("libpond.so.sym", sym("x86_64", name="libpond.so"))
    module = outcome(symbolicate, profile, "-s", "libpond.so.sym").module
    assert [warning["code"] for warning in module["warnings"]] == ["other-architecture"]


@pytest.mark.parametrize("abi, names", [("armeabi-v7a", ["armv7"]), ("armeabi", HEX), ("x86", HEX)])
def test_a_library_outside_abi_folders_tells_its_own(symbolicate, abi, names):
    write("app.apk", {"libpond.so": android("armv7.so")})
    assert outcome(symbolicate, profile_of(ASHMEM), "--apk", "app.apk", "--abi", abi).names == names


@pytest.mark.parametrize("damaged", [android("armv7.thumb.szip")[:-9], b"garbage"], ids=len)
def test_a_damaged_library_does_not_give_way_to_another_abi(symbolicate, damaged):
    write("app.apk", {**TWO_ABIS, V7: damaged})
    for module, status in [((ASHMEM, 2), "corrupt"), (ASHMEM, "ambiguous")]:
        found = outcome(symbolicate, profile_of(module), "--apk", "app.apk")
        assert (found.names, found.status) == (HEX, status)


SPLITS = {
    "base.apk": zip_of({"AndroidManifest.xml": b""}),
    "split_config.armeabi_v7a.apk": zip_of({"lib/armeabi-v7a/libpond.so": android("armv7.so")}),
    "split_config.arm64_v8a.apk": zip_of({"lib/arm64-v8a/libpond.so": android("arm64.so")}),
}


@pytest.mark.parametrize(
    "flags",
    [["--apk", "app.apks"], ["-s", "splits"], [f"--apk=splits/{name}" for name in SPLITS]],
)
def test_split_apks_are_one_app(symbolicate, flags):
    write("app.apks", SPLITS)
    write("splits", SPLITS)
    installed = "/data/app/a/split_config.arm64_v8a.apk!/lib/arm64-v8a/libpond.so"
    assert outcome(symbolicate, profile_of(installed), *flags).names == ["arm64"]
    assert outcome(symbolicate, profile_of((ASHMEM, 2)), *flags).names == ["armv7"]
    assert outcome(symbolicate, profile_of(ASHMEM), *flags).status == "ambiguous"


def test_a_base_apk_points_to_its_splits(symbolicate):
    write("base.apk", SPLITS["base.apk"])
    assert "split" in outcome(symbolicate, profile_of((ASHMEM, 2)), "--apk", "base.apk").tried


def test_a_module_called_after_its_apk_is_found_by_id(symbolicate):
    write("app.apk", TWO_ABIS)
    found = outcome(symbolicate, profile_of(("/data/app/a/base.apk", 2)), "--apk", "app.apk")
    assert found.names == ["armv7"]


def eideticker(library, member):
    return {
        "fennec_profile.txt": profile_of(
            ASHMEM, "/system/lib/libc.so", "/dev/ashmem/dalvik-jit-code-cache", abi="arm-eabi-gcc3"
        ),
        "symbol.apk": zip_of({member: android(library)}),
        "libc.so": android("armv7_rebuilt.so"),
        "libpond.so": android("armv7_rebuilt.so"),
    }


@pytest.mark.parametrize("path", ["package.zip", "package", "package/fennec_profile.txt"])
def test_an_eideticker_package_needs_no_flags(symbolicate, path):
    write(path.split("/")[0], eideticker("armv6.arm.szip", V6))
    found = outcome(symbolicate, path)
    assert found.names == ["armv6", "armv7_rebuilt", "dalvik-jit-code-cache+0x1004"]
    assert found.modules["libpond.so"]["status"] == "unverified"
    assert found.modules["libpond.so"]["file"].endswith(f"symbol.apk!/{V6}")


def test_an_armv6_app_may_run_on_an_armv7_device(symbolicate):
    found = outcome(symbolicate, write("p.zip", eideticker("armv6.so", V6)), "--abi", "armeabi")
    assert found.names[:2] == ["armv6", "armv7_rebuilt"]


def test_packages_in_one_run_keep_their_own_libraries(symbolicate, tmp_path):
    write("armv6.zip", eideticker("armv6.so", V6))
    write("armv7.zip", eideticker("armv7.szip", V7))
    symbolicate("armv6.zip", "armv7.zip", "-f", "folded", "-o", "out/")
    for build in ("armv6", "armv7"):
        assert f";{build} 1\n" in next(tmp_path.glob(f"out/{build}*/*.folded")).read_text()


def test_profiles_of_two_abis_in_one_run(symbolicate, tmp_path):
    abis = {"armv6": "armeabi", "armv7": "armeabi-v7a"}
    for build, abi in abis.items():
        write(f"in/{build}.json", profile_of(ASHMEM, f"/data/app/a.apk!/lib/{abi}/libz.so"))
    symbolicate("in", "--apk", write("app.apk", TWO_ABIS), "-f", "folded", "-o", "out/")
    for build in abis:
        assert f";{build} 1\n" in (tmp_path / f"out/{build}.folded").read_text()


def test_device_libraries_of_one_name(symbolicate):
    profile = profile_of("/system/lib/libt.so", "/system/lib/hw/libt.so")
    write("flat", {"libt.so.sym": sym("either")})
    assert outcome(symbolicate, profile, "-s", "flat").status == "ambiguous"
    write("tree", {"lib/libt.so": android("armv6.so"), "lib/hw/libt.so": android("armv7.so")})
    assert outcome(symbolicate, profile, "-s", "tree").names == ["armv6", "armv7"]


@pytest.mark.parametrize("with_ids", [True, False])
def test_no_run_sees_the_libraries_of_another(symbolicate, with_ids):
    builds = [("armv7", V7, 2), ("armv6", V6, 1), ("armv7_rebuilt", V7, 3)]

    def run(build, member, digit, apk):
        write(apk, {member: android(f"{build}.so")})
        os.utime(apk, (0, 0))
        profile = profile_of((ASHMEM, digit) if with_ids else ASHMEM)
        assert outcome(symbolicate, profile, "--apk", apk, label=apk).names == [build]

    for build in builds:
        run(*build, "fennec.apk")
    with ThreadPoolExecutor() as pool:
        for future in [pool.submit(run, *b, f"{n}/fennec.apk") for n, b in enumerate(builds * 2)]:
            future.result()
    assert os.listdir(os.environ["TMPDIR"]) == os.listdir(os.environ["XDG_CACHE_HOME"]) == []


def test_lookup_in_an_apk(symbolicate):
    write("app.apk", TWO_ABIS)
    assert "armv7" in symbolicate("lookup", "app.apk", "1004", "--id", debug_id(2)).out
    assert "armv6" in symbolicate("lookup", "app.apk", "1004", "--abi", "armeabi").out
    assert "--id" in symbolicate("lookup", "app.apk", "1004", code=1).err
    assert debug_id(1) in symbolicate("lookup", "app.apk", "1004", "--id", debug_id(3), code=1).err
    write("one.apk", {V7: TWO_ABIS[V7], "classes.dex": b"dex"})
    assert "armv7" in symbolicate("lookup", "one.apk", "1004").out


@pytest.mark.parametrize(
    "abi, address, function",
    [("armeabi-v7a", "73f6", "fish_266"), ("armeabi", "949c", "fish_377")],
)
def test_an_apk_packed_by_mozillas_szip(symbolicate, conformance, abi, address, function):
    apk = conformance / "symbols/android/two-abi.apk"
    frames = json.loads(symbolicate("lookup", apk, address, "--abi", abi, "--json").out)["frames"]
    assert [frame["function"] for frame in frames] == ["ripple", function]
