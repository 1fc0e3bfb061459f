#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace symbolicate {

struct Progress {
  std::string_view activity;  ///< "profiles", or what is being downloaded. Valid during the call.
  std::uint64_t done = 0;
  std::uint64_t total = 0;  ///< 0 if unknown.
};

/// Where symbols come from, and what the work may use.
struct Options {
  /// Breakpad stores, flat directories, symbols zips, `.sym` files, binaries, APKs, and URLs of
  /// stores or zips. Tried in order, all local ones before any URL.
  std::vector<std::string> symbols{};
  std::vector<std::string> apks{};
  std::string abi{};          ///< Chooses among an APK's libraries where identity cannot.
  bool system = true;         ///< Try the profile's own library paths, under `sysroot`.
  std::string sysroot = "/";  ///< Where the profiled machine's files are.
  bool ignore_id = false;     ///< Accept symbols of another build, as `unverified`.

  std::vector<std::string> servers{};      ///< Base URLs of the symbolication API.
  std::vector<std::string> debuginfod{};   ///< Base URLs of debuginfod servers.
  std::vector<std::string> symsrv{};       ///< Base URLs of Microsoft symbol stores.
  bool offline = false;                    ///< Make no connection; the cache still serves.
  unsigned network_timeout_seconds = 300;  ///< How long a connected server may stay silent.
  bool cache = true;
  std::string cache_dir{};  ///< Empty: `$XDG_CACHE_HOME/symbolicate`.
  std::uint64_t max_cache_bytes = std::uint64_t{10} << 30;

  unsigned jobs = 0;                ///< Threads at work. 0: one for each processor.
  std::string encoding = "cp1252";  ///< The code page of xperf dumps.
  /// The most that one profile or symbol file may unpack to.
  std::uint64_t max_unpacked_bytes = std::uint64_t{8} << 30;
  std::string worker{};  ///< The program that reads native files. Empty: the one installed with us.
  unsigned worker_timeout_seconds = 120;  ///< How long it may go without progress on one file.

  /// Called from any thread, never from two at once in one run.
  std::function<void(const Progress&)> progress{};
  /// Polled from any thread. Once it returns true, the work stops by throwing `Cancelled`.
  std::function<bool()> cancelled{};

  /// What the symbols that stay open between calls may cost in memory. 0: none stay.
  std::uint64_t max_open_bytes = std::uint64_t{2} << 30;
};

}  // namespace symbolicate
