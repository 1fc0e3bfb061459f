#include "formats/profiles/perf_data/replay.h"

#include <algorithm>
#include <map>
#include <string>

namespace symbolicate::perf_data {
namespace {

struct HeldRecord {
  RecordType type;
  std::uint16_t misc;
  std::string body;
};

}  // namespace

void replay(Records& records, std::span<const Order> changes, std::vector<Order> observations,
            const std::function<void(std::size_t change)>& apply,
            const std::function<void(const Record&)>& observe) {
  // An observation's stage is the number of changes before it.
  std::vector<std::size_t> unread(changes.size() + 1);
  for (Order& order : observations) {
    order = static_cast<Order>(std::ranges::upper_bound(changes, order) - changes.begin());
    ++unread[order];
  }
  std::map<std::size_t, std::vector<HeldRecord>> held;
  std::size_t stage = 0;
  const auto advance = [&](bool is_at_end) {
    while (stage < changes.size() && (is_at_end || unread[stage] == 0)) {
      apply(stage++);
      if (!held.empty() && held.begin()->first == stage) {
        for (const auto& [type, misc, body] : held.begin()->second) {
          observe({type, misc, body});
        }
        held.erase(held.begin());
      }
    }
  };

  for (const std::size_t its_stage : observations) {
    advance(false);
    auto record = records.next();
    while (record && !is_observation(*record)) {
      record = records.next();
    }
    if (!record) {
      break;
    }
    --unread[its_stage];
    if (its_stage == stage) {
      observe(*record);
    } else {
      held[its_stage].push_back({record->type, record->misc, std::string(record->body)});
    }
  }
  advance(true);
}

}  // namespace symbolicate::perf_data
