#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/bytes/sink.h"
#include "base/string_table.h"

// pprof's profile.proto, field for field. A `Text` is a row of `Message::strings`, where row 0 is
// empty. The ids of the file are replaced by rows of the tables.
namespace symbolicate::pprof {

using Text = Index;

struct ValueType {
  Text type = 0;
  Text unit = 0;
};

struct Label {
  Text key = 0;
  Text text = 0;
  std::int64_t number = 0;  ///< Its value, if it has no `text`.
  Text unit = 0;

  bool operator==(const Label&) const = default;
};

struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t limit = 0;
  std::uint64_t file_offset = 0;
  Text path = 0;
  Text build_id = 0;
  bool has_functions = false;
  bool has_files = false;
  bool has_lines = false;
  bool has_inline_frames = false;
};

struct Function {
  Text name = 0;
  Text system_name = 0;
  Text file = 0;
  std::int64_t start_line = 0;

  bool operator==(const Function&) const = default;
};

struct Line {
  Index function = no_index;
  std::int64_t line = 0;
  std::int64_t column = 0;

  bool operator==(const Line&) const = default;
};

struct Location {
  Index mapping = no_index;
  std::uint64_t address = 0;  ///< Ready to look up: a caller's is inside its call.
  std::vector<Line> lines{};  ///< Innermost first.
  bool is_folded = false;

  bool operator==(const Location&) const = default;
};

/// A list for each sample, all in one vector.
template <typename Item>
struct ListPerSample {
  std::vector<Item> items;
  std::vector<std::size_t> ends;

  /// Ends the list that `items` has grown by.
  void close() { ends.push_back(items.size()); }
  [[nodiscard]] std::span<const Item> operator[](std::size_t sample) const {
    const std::size_t start = sample == 0 ? 0 : ends[sample - 1];
    return std::span(items).subspan(start, ends[sample] - start);
  }
};

struct Message {
  Message() { strings.intern(""); }

  std::vector<ValueType> sample_types;
  ListPerSample<Index> stacks;  ///< Locations, leaf first.
  ListPerSample<Label> labels;
  std::vector<std::int64_t> values;  ///< For each sample, one of each type.
  std::vector<Mapping> mappings;     ///< pprof takes the first for the program.
  std::vector<Location> locations;
  std::vector<Function> functions;
  StringTable strings;

  Text drop_frames = 0;  ///< A pattern for the functions that, with their callees, are not shown.
  Text keep_frames = 0;  ///< Exceptions to that.
  std::int64_t time_nanos = 0;
  std::int64_t duration_nanos = 0;
  std::optional<ValueType> period_type;
  std::int64_t period = 0;
  std::vector<Text> comments;
  Text default_sample_type = 0;
  Text doc_url = 0;

  [[nodiscard]] std::size_t sample_count() const { return stacks.ends.size(); }
  [[nodiscard]] ValueType value_type(std::string_view type, std::string_view unit) {
    return {strings.intern(type), strings.intern(unit)};
  }
  /// Ends a sample whose stack, labels and values have been appended.
  void close_sample() {
    stacks.close();
    labels.close();
  }
};

/// Whether a file begins like the message, which has no signature.
[[nodiscard]] bool is_message(std::string_view head);

struct Decoded {
  Message message;
  /// Whether it ends inside a field. What refers to a lost part is then empty, or left out.
  bool is_cut = false;
};
/// `known_cut` says that bytes are missing, wherever they end. Throws Error for a bad message.
[[nodiscard]] Decoded decode(std::string_view bytes, bool known_cut);

void encode(const Message& message, Sink& out);

/// The first mapping that is of no library, kernel or JIT code; else `no_index`.
[[nodiscard]] Index program_mapping(const Message& message);
/// Moves a mapping, unless it is `no_index`, to where pprof looks for the program.
void put_first(Index mapping, Message& message);

}  // namespace symbolicate::pprof
