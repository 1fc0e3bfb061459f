#include "formats/profiles/etl/parts.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include "base/errors.h"
#include "base/text.h"
#include "formats/profiles/etl/buffers.h"

namespace symbolicate::etl {
namespace {

/// Learns no more of a file than it is asked.
class Survey {
 public:
  Survey(const FileRef& file, std::uint64_t limit) : file_(file), limit_(limit) {
    read([](const Record&) { return false; });
  }

  [[nodiscard]] bool overlaps(const Survey& other) const {
    if (!header_ || !other.header_) {
      return false;
    }
    const LogHeader& a = *header_;
    const LogHeader& b = *other.header_;
    const auto is_over_by = [](const LogHeader& one, std::uint64_t date) {
      return one.end_date > one.start_date && one.end_date < date;
    };
    constexpr std::uint64_t second = 10'000'000;  // The boot date moves when the clock is set.
    return a.clock == b.clock && a.frequency == b.frequency &&
           std::max(a.boot_date, b.boot_date) - std::min(a.boot_date, b.boot_date) < second &&
           !is_over_by(a, b.start_date) && !is_over_by(b, a.start_date);
  }

  /// Whether it tells of processes, threads, images or samples.
  bool is_of_kernel() {
    if (!is_of_kernel_) {
      is_of_kernel_ = false;
      read([&](const Record& record) {
        const int group = record.origin == Origin::kernel ? record.id >> 8 : 0;
        is_of_kernel_ = group == 0x03 || group == 0x05 || group == 0x0f || group == 0x14;
        return !*is_of_kernel_;
      });
    }
    return *is_of_kernel_;
  }

  /// The providers and classes of its events.
  const std::set<std::string, std::less<>>& sources() {
    if (!sources_) {
      auto& found = sources_.emplace();
      read([&](const Record& record) {
        if (!record.guid.empty() && !found.contains(record.guid)) {
          found.emplace(record.guid);
        }
        return true;
      });
    }
    return *sources_;
  }

  bool is_copy_of(Survey& other) {
    return header_ && other.header_ && header_->start_ticks == other.header_->start_ticks &&
           header_->end_date == other.header_->end_date &&
           header_->buffers == other.header_->buffers && sources() == other.sources();
  }

 private:
  /// Calls `visit` for each record, until it gives false.
  template <typename Visit>
  void read(Visit visit) {
    try {
      const auto stream = unpack(file_.open(), limit_);
      if (!is_etl(stream->head())) {
        return;
      }
      BufferReader buffers(*stream, limit_);
      header_ = buffers.header();
      while (const auto records = buffers.next()) {
        if (!std::ranges::all_of(*records, visit)) {
          return;
        }
      }
    } catch (const Error&) {
      rethrow_if_fatal();
      return;  // Reading it in earnest will tell why.
    }
  }

  const FileRef& file_;
  std::uint64_t limit_;
  std::optional<LogHeader> header_;
  std::optional<bool> is_of_kernel_;
  std::optional<std::set<std::string, std::less<>>> sources_;
};

}  // namespace

bool may_be_part(std::string_view name) { return contains(to_lower(base_name(name)), ".etl"); }

bool is_part(const FileRef& file, std::uint64_t limit) {
  try {
    return is_etl(unpack(file.open(), limit)->head());
  } catch (const Error&) {
    rethrow_if_fatal();
    return false;  // Reading it in earnest will tell why.
  }
}

std::vector<Parts> find_parts(std::span<const FileRef> files, std::uint64_t limit) {
  if (files.size() < 2) {
    return {};
  }
  std::vector<Survey> surveys;
  surveys.reserve(files.size());
  for (const FileRef& file : files) {
    surveys.emplace_back(file, limit);
  }
  std::vector<Parts> recordings;
  for (std::size_t main = 0; main < files.size(); ++main) {
    Parts parts{main};
    for (std::size_t index = 0; index < files.size(); ++index) {
      Survey& other = surveys[index];
      if (index == main || !surveys[main].overlaps(other) || !surveys[main].is_of_kernel() ||
          other.is_of_kernel()) {
        continue;
      }
      // A merged trace often lies beside the files that it was made of, and has their events.
      const bool is_within = !other.sources().empty() &&
                             std::ranges::includes(surveys[main].sources(), other.sources());
      if (!is_within && std::ranges::none_of(parts.others, [&](std::size_t taken) {
            return other.is_copy_of(surveys[taken]);
          })) {
        parts.others.push_back(index);
      }
    }
    if (!parts.others.empty()) {
      recordings.push_back(std::move(parts));
    }
  }
  return recordings;
}

}  // namespace symbolicate::etl
