#include "formats/profiles/processed/write/string_array.h"

#include <algorithm>
#include <utility>

#include "base/byte_masks.h"
#include "base/json/emit.h"

namespace symbolicate::processed {

void StringArray::start(const Thread& thread) {
  thread_ = &thread;
  of_name_.clear();
  others_ = {};
  of_other_.clear();
  all_.assign(thread.marker_strings.begin(), thread.marker_strings.end());
  for (Index row = 0; row < all_.size(); ++row) {
    if (const NameIndex name = names_.find(thread.marker_strings, MarkerStringIndex(row));
        name && of_name_.find(name) == nullptr) {
      of_name_[name] = row;
    }
  }
}

Index StringArray::of(NameIndex name) {
  if (!name) {
    return no_index;
  }
  const Index* const known = of_name_.find(name);
  return known != nullptr ? *known : of_name_[name] = add(names_[name]);
}

Index StringArray::of(std::string_view text) {
  if (const auto own =
          thread_ != nullptr ? thread_->marker_strings.find(text) : MarkerStringIndex()) {
    return own.row();
  }
  if (const NameIndex name = names_.find(text)) {
    return of(name);
  }
  const Index other = others_.intern(text);
  if (other == of_other_.size()) {
    of_other_.push_back(add(others_[other]));
  }
  return of_other_[other];
}

void StringArray::write(Sink& out) const {
  char separator = '[';
  for (std::size_t row = 0; row < all_.size(); ++row) {
    // Names lie all over the memory, in another order than this.
    constexpr std::size_t rows_ahead = 8;
    prefetch(all_[std::min(row + rows_ahead, all_.size() - 1)]);
    out.put(std::exchange(separator, ','));
    json::emit_string(out, all_[row]);
  }
  out.write(all_.empty() ? "[]" : "]");
}

Index StringArray::add(std::string_view text) {
  all_.push_back(text);
  return static_cast<Index>(all_.size() - 1);
}

}  // namespace symbolicate::processed
