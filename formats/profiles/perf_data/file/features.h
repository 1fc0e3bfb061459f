#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/profiles/perf_data/file/attributes.h"

namespace symbolicate::perf_data {

/// The bits of the header that announce the sections after the data. From 128, simpleperf's.
enum class Feature : std::uint8_t {
  build_ids = 2,
  host = 3,
  perf_version = 5,
  arch = 6,
  event_names = 12,
  directory = 24,
  clocks = 29,
  symbol_files = 128,
  properties = 129,
  symbol_files2 = 132,
};

/// What a recording says of itself and of its machine.
struct Features {
  std::string host{};
  std::string perf_version{};
  std::string arch{};
  /// Added to a sample's time, it gives nanoseconds since 1970.
  std::optional<std::uint64_t> wall_clock_offset{};
  /// In hex, by path; the kernel's under `perf::kernel_name`. Empty for a path that had several.
  std::map<std::string, std::string, std::less<>> build_ids{};

  std::map<std::string, std::string, std::less<>> properties{};  ///< Of simpleperf.
  std::string symbol_files{};   ///< Likewise, for `EmbeddedFiles`; in the older layout,
  std::string symbol_files2{};  ///< and in the newer.

  /// Takes in a section. Those that name events do so in `attributes`.
  void add(std::uint64_t feature, std::string_view section, Attributes& attributes);
  void add_build_id(const Record& record);

  [[nodiscard]] std::string_view build_id(std::string_view path) const;
  [[nodiscard]] std::string_view property(std::string_view key) const;
};

/// Whether `Features::add` has a use for it.
[[nodiscard]] bool is_wanted_feature(std::uint64_t feature);

}  // namespace symbolicate::perf_data
