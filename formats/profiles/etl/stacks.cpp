#include "formats/profiles/etl/stacks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace symbolicate::etl {

void StackJoiner::read_walk(Payload& payload, Piece& piece) {
  const std::string_view addresses = payload.rest();
  const std::size_t width = payload.pointer_size();
  const std::size_t depth = addresses.size() / width;
  if (depth == 0) {
    return;
  }
  const auto address = [&](std::size_t level) -> std::uint64_t {
    return width == 4 ? number_at<std::uint32_t>(addresses, level * width)
                      : number_at<std::uint64_t>(addresses, level * width);
  };
  // The callers repeat far more often than the innermost frame does.
  const Index callers =
      recent_callers_[width == 4 ? 0 : 1].find_or_make(addresses.substr(width), [&] {
        Index walk = no_index;
        for (std::size_t level = depth - 1; level > 0; --level) {
          walk = walks_.add({.address = address(level), .caller = walk});
        }
        return walk;
      });
  piece.ends_in_kernel = address(depth - 1) >= walks_.kernel_start;
  piece.walk = walks_.add({.address = address(0), .caller = callers});
}

bool StackJoiner::add(const Record& record) {
  Payload payload = record.payload();
  Piece piece{.ticks = record.ticks, .cpu = record.cpu};
  if (record.id == 0x1823 || record.id == 0x1824) {
    piece.kind = Piece::Kind::definition;
    piece.key = payload.pointer();
    read_walk(payload, piece);
  } else if (record.id == 0x1820 || record.id == 0x1825 || record.id == 0x1826) {
    piece.event_ticks = payload.u64();
    piece.pid = payload.u32();
    piece.tid = payload.u32();
    if (record.id == 0x1820) {
      read_walk(payload, piece);
    } else {
      piece.kind = Piece::Kind::use;
      piece.key = payload.pointer();
      piece.ends_in_kernel = record.id == 0x1825;
    }
  }
  if (!payload.is_short() && (piece.walk != no_index || piece.kind == Piece::Kind::use)) {
    pieces_.push_back(piece);
  }
  return !payload.is_short();
}

/// A key is defined when it is dropped, so after its uses, and is then used again for another
/// stack. One value may be a kernel key and a user key at once.
std::uint64_t StackJoiner::resolve_keys() {
  std::array<std::unordered_map<std::uint64_t, Index>, 2> next_definitions;
  std::uint64_t undefined = 0;
  for (auto piece = pieces_.rbegin(); piece != pieces_.rend(); ++piece) {
    auto& definitions = next_definitions[piece->ends_in_kernel ? 1 : 0];
    if (piece->kind == Piece::Kind::definition) {
      definitions[piece->key] = piece->walk;
    } else if (piece->kind == Piece::Kind::use) {
      piece->walk = definitions.try_emplace(piece->key, no_index).first->second;
      undefined += piece->walk == no_index ? 1U : 0U;
    }
  }
  return undefined;
}

/// Goes through the pieces in time order, and hands each to the samples that it belongs to.
class StackJoiner::Pass {
 public:
  explicit Pass(Trace& trace) : walks_(trace.walks) {
    for (Event& event : trace.events) {
      if (auto* const sample = std::get_if<Sample>(&event.what)) {
        samples_.push_back({event.ticks, sample});
      }
    }
  }

  void add(const Piece& piece) {
    Halves* const own = sample_of(piece);
    if (own != nullptr && own->sample->pid == unknown_pid) {
      own->sample->pid = piece.pid;
    }
    if (piece.ends_in_kernel) {
      if (own != nullptr && own->kernel == no_index) {
        own->kernel = piece.walk;
        if (piece.pid != 0 && piece.pid != 4) {  // The kernel's own threads have no user half.
          waiting_[piece.tid].push_back(own);
        }
      }
      return;
    }
    // A user half is taken once, on leaving the kernel, for all that happened in there.
    if (piece.walk == no_index || !walks_.in_kernel(piece.walk)) {
      std::vector<Halves*>& waiting = waiting_[piece.tid];
      for (Halves* const halves : waiting) {
        if (halves->user == no_index && halves->sample->pid == piece.pid) {
          halves->user = piece.walk;
        }
      }
      waiting.clear();
    }
    if (own != nullptr) {
      own->user = piece.walk;
    }
  }

  void forget_thread(std::uint32_t tid) { waiting_.erase(tid); }

  void finish() {
    for (const Halves& halves : samples_) {
      const Index stack = walks_.join(halves.kernel, halves.user);
      const std::uint64_t sampled = walks_[halves.sample->stack].address;
      halves.sample->stack = stack != no_index && walks_[stack].address == sampled
                                 ? stack
                                 : walks_.add({.address = sampled, .caller = stack});
    }
  }

 private:
  struct Halves {
    std::uint64_t ticks = 0;
    Sample* sample = nullptr;
    Index kernel = no_index;
    Index user = no_index;
  };

  /// Every processor has a thread 0, and they are sampled at the same ticks.
  Halves* sample_of(const Piece& piece) {
    constexpr std::size_t most_processors = 4096;
    auto at = std::ranges::lower_bound(samples_, piece.event_ticks, {}, &Halves::ticks);
    for (std::size_t tried = 0;
         at != samples_.end() && at->ticks == piece.event_ticks && tried < most_processors;
         ++at, ++tried) {
      if (at->sample->tid == piece.tid && (piece.tid != 0 || at->sample->cpu == piece.cpu)) {
        return &*at;
      }
    }
    return nullptr;
  }

  Walks& walks_;
  std::vector<Halves> samples_;
  std::unordered_map<std::uint32_t, std::vector<Halves*>> waiting_;  ///< By tid.
};

void StackJoiner::join(Trace& trace) {
  sort_by_ticks(pieces_);
  if (const std::uint64_t undefined = resolve_keys(); undefined != 0) {
    trace.warnings.push_back(
        {"missing-stacks", fmt::format("{} stacks are only keys whose frames the trace never "
                                       "gives, so their samples lack callers",
                                       undefined)});
  }
  Pass pass(trace);
  auto event = trace.events.begin();
  for (const Piece& piece : pieces_) {
    for (; event != trace.events.end() && event->ticks < piece.ticks; ++event) {
      const auto* const thread = std::get_if<ThreadSeen>(&event->what);
      if (thread != nullptr && thread->sighting == Sighting::start) {
        pass.forget_thread(thread->tid);
      }
    }
    if (piece.kind != Piece::Kind::definition) {
      pass.add(piece);
    }
  }
  pieces_ = {};
  pass.finish();
}

}  // namespace symbolicate::etl
