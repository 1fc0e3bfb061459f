#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/profiles/etl/payload.h"

// The events of an .etl file as they lie in its buffers: a header of one of five layouts, and
// bytes.
namespace symbolicate::etl {

inline constexpr std::size_t buffer_header_size = 72;

/// Who wrote a record, and so what says which event it is.
enum class Origin : std::uint8_t {
  kernel,    ///< `id` is a hook id: a group times 256, plus an opcode.
  classic,   ///< `guid` is a class of events, and `id` one of its types.
  provider,  ///< `guid` is a provider, and `id` is from its manifest.
  other,
};

/// Its views last as long as its buffer.
struct Record {
  std::uint64_t ticks = 0;
  std::string_view bytes{};  ///< The payload.
  std::string_view guid{};   ///< This and `activity` have 16 bytes, or none.
  std::string_view activity{};
  std::string_view schema{};  ///< Of a TraceLogging event.
  std::string_view traits{};  ///< Its provider's name, among other things.
  std::uint32_t pid = 0;      ///< Of whoever logged it. Many kernel events have neither.
  std::uint32_t tid = 0;
  std::uint16_t id = 0;
  std::uint16_t cpu = 0;
  Origin origin = Origin::other;
  std::uint8_t header_type = 0;
  std::uint8_t version = 0;
  std::uint8_t opcode = 0;
  std::uint8_t pointer_size = 8;

  [[nodiscard]] Payload payload() const { return {bytes, pointer_size}; }
};

/// Appends the records of a buffer's content. False if one is damaged or cut; those before it stay.
bool split_records(std::string_view content, std::uint16_t cpu, std::vector<Record>& records);

/// The first event of a file. Dates count 100 ns from 1601.
struct LogHeader {
  std::uint32_t buffer_size = 0;
  std::uint32_t os_build = 0;
  std::uint32_t cpus = 0;
  std::uint32_t mode = 0;
  std::uint32_t buffers = 0;
  std::uint32_t pointer_size = 0;
  std::uint32_t events_lost = 0;
  std::uint32_t buffers_lost = 0;
  std::uint32_t compression = 0;
  std::uint32_t clock = 0;
  std::uint64_t frequency = 0;  ///< Ticks in a second.
  std::uint64_t start_ticks = 0;
  std::uint64_t boot_date = 0;
  std::uint64_t start_date = 0;
  std::uint64_t end_date = 0;  ///< 0 if the session never ended.

  [[nodiscard]] bool uses_performance_counter() const { return clock <= 1; }
};

/// Whether a file that begins with `head` is an event trace log.
[[nodiscard]] bool is_etl(std::string_view head);
/// Throws Error if the header is cut or damaged.
[[nodiscard]] LogHeader read_log_header(std::string_view head);

/// A date in milliseconds since 1970; 0 for an earlier one.
[[nodiscard]] double unix_milliseconds(std::uint64_t date);

}  // namespace symbolicate::etl
