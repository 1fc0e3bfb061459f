#pragma once

#include <cstdint>

// The field numbers of profile.proto.
namespace symbolicate::pprof {

enum class ProfileField : std::uint32_t {
  sample_type = 1,
  sample,
  mapping,
  location,
  function,
  string,
  drop_frames,
  keep_frames,
  time_nanos,
  duration_nanos,
  period_type,
  period,
  comment,
  default_sample_type,
  doc_url,
};
enum class ValueTypeField : std::uint32_t { type = 1, unit };
enum class SampleField : std::uint32_t { location_id = 1, value, label };
enum class LabelField : std::uint32_t { key = 1, text, number, unit };
enum class MappingField : std::uint32_t {
  id = 1,
  start,
  limit,
  file_offset,
  path,
  build_id,
  has_functions,
  has_files,
  has_lines,
  has_inline_frames,
};
enum class LocationField : std::uint32_t { id = 1, mapping_id, address, line, is_folded };
enum class LineField : std::uint32_t { function_id = 1, line, column };
enum class FunctionField : std::uint32_t { id = 1, name, system_name, file, start_line };

}  // namespace symbolicate::pprof
