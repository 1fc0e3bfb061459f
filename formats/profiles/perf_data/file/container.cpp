#include "formats/profiles/perf_data/file/container.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/bytes/fields.h"
#include "base/bytes/read_ahead.h"
#include "symbolicate/error.h"

namespace symbolicate::perf_data {
namespace {

constexpr std::uint64_t pipe_header_size = 16;
constexpr std::uint64_t file_header_size = 104;
constexpr std::uint64_t section_entry_size = 16;

}  // namespace

Container::Container(Open open, std::uint64_t limit) : open_(std::move(open)), limit_(limit) {
  const std::string header = read({0, file_header_size});
  Fields fields(header);
  if (fields.bytes(8) != "PERFILE2") {
    throw Error(
        "a perf.data file of a big-endian machine cannot be read; convert it with: perf script "
        "--show-mmap-events --show-task-events -F +pid");
  }
  is_pipe_ = fields.u64() == pipe_header_size;
  if (is_pipe_) {
    data_start_ = pipe_header_size;
    return;
  }
  attribute_size_ = fields.u64();
  attributes_ = {fields.u64(), fields.u64()};
  data_start_ = fields.u64();
  if (const std::uint64_t size = fields.u64(); size != 0) {
    data_end_ = data_start_ + size;
  }
  fields.bytes(section_entry_size);
  for (std::size_t first = 0; first < features_.size(); first += 64) {
    features_ |= std::bitset<256>(fields.u64()) << first;
  }
  if (fields.is_short() || attribute_size_ <= section_entry_size) {
    throw Error("its perf.data header is cut short or damaged");
  }
  if (has(Feature::directory)) {
    throw Error(
        "its samples are in other files, as `perf record --threads` leaves them; record without "
        "that flag, or convert it with: perf script --show-mmap-events --show-task-events -F +pid");
  }
}

bool Container::is_simpleperf() const {
  return has(Feature::symbol_files) || has(Feature::properties) || has(Feature::symbol_files2);
}

std::string Container::read(Section section) const {
  const auto stream = open_();
  Window window(*stream);
  window.skip(section.offset);
  return std::string(window.take(section.size));
}

Attributes Container::read_attributes() const {
  Attributes attributes;
  if (is_pipe_) {
    return attributes;
  }
  const std::string table = read(attributes_);
  std::vector<std::pair<Section, Index>> id_lists;
  for (Fields entries(table); entries.rest().size() >= attribute_size_;) {
    attributes.add(entries.bytes(attribute_size_ - section_entry_size), {});
    id_lists.emplace_back(Section{entries.u64(), entries.u64()}, attributes.size() - 1);
  }
  if (attributes.size() == 0) {
    throw Error("the list of its events is lost, so its samples cannot be read");
  }
  std::ranges::sort(id_lists, {}, [](const auto& list) { return list.first.offset; });
  const auto stream = open_();
  Window window(*stream);
  for (const auto& [list, attribute] : id_lists) {
    if (list.offset >= window.position() && window.skip(list.offset - window.position())) {
      for (Fields ids(window.take(list.size)); ids.rest().size() >= 8;) {
        attributes.add_id(ids.u64(), attribute);
      }
    }
  }
  return attributes;
}

Container::Pass::Pass(const Container& container, ThreadBudget* budget)
    : container_(container),
      stream_(container.open_()),
      ahead_(budget != nullptr ? read_ahead(*stream_, *budget) : nullptr),
      window_(ahead_ ? *ahead_ : *stream_),
      records_(window_, container.data_end_, container.is_pipe_, container.limit_) {
  window_.skip(container.data_start_);
}

bool Container::Pass::read_features(Features& features, Attributes& attributes) {
  const auto move_to = [&](std::uint64_t offset) {
    return offset >= window_.position() && window_.skip(offset - window_.position());
  };
  if (!container_.data_end_ || !move_to(*container_.data_end_)) {
    return container_.is_pipe_;
  }
  Fields table(window_.take(container_.features_.count() * section_entry_size));
  std::vector<std::pair<Section, std::size_t>> sections;
  for (std::size_t feature = 0; feature < container_.features_.size(); ++feature) {
    if (container_.features_[feature]) {
      const Section section{table.u64(), table.u64()};
      if (is_wanted_feature(feature) && section.size > 0) {
        sections.emplace_back(section, feature);
      }
    }
  }
  std::ranges::sort(sections, {}, [](const auto& entry) { return entry.first.offset; });
  bool is_whole = !table.is_short();
  for (const auto& [section, feature] : sections) {
    const auto bytes = move_to(section.offset) ? window_.take(section.size) : std::string_view();
    is_whole &= bytes.size() == section.size;
    features.add(feature, bytes, attributes);
  }
  return is_whole;
}

}  // namespace symbolicate::perf_data
