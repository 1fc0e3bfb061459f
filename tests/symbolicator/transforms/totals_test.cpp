#include <doctest/doctest.h>

#include <map>
#include <random>

#include "model/library_list.h"
#include "symbolicator/transforms/merge.h"
#include "symbolicator/transforms/split.h"

namespace symbolicate {
namespace {

/// The weight of each "process;thread;frames...", for samples from `start` on.
using Totals = std::map<std::string, double>;

void add_totals(const Profile& profile, Totals& totals, double start = -forever) {
  for (const Thread& thread : profile.threads) {
    for (std::size_t row = 0; row < thread.samples.size(); ++row) {
      std::string key = profile.processes[thread.process].name + ";" + thread.name;
      const StackTable& table = profile.stacks_of(thread);
      for (StackIndex stack = thread.samples.stack[row]; stack;
           stack = table.stacks[stack].prefix) {
        key += ";" + frame_label(profile, table.frame_of(stack));
      }
      if (thread.samples.time[row] >= start) {
        totals[key] += thread.samples.count_at(row);
      }
    }
  }
}

/// Small numbers everywhere, so that names, times and boundaries often coincide.
Profile random_profile(std::minstd_rand& random) {
  const auto below = [&](unsigned limit) { return static_cast<Index>(random() % limit); };
  const auto name = [&](const char* prefix, unsigned limit) {
    return prefix + std::to_string(below(limit));
  };
  Profile profile;
  profile.meta.start_time = 1e12 + below(100);
  LibraryList libraries(profile.libraries);
  profile.processes = {{.name = name("process", 2)}, {.name = name("process", 2)}};
  const bool shares_stacks = below(2) == 0;
  IndexedVector<StackTableIndex, StackTableBuilder> tables;
  for (Index threads = 1 + below(4); threads > 0; --threads) {
    if (tables.empty() || !shares_stacks) {
      tables.emplace_back();
    }
    StackTableBuilder& builder = tables.back();
    Thread& thread = profile.threads.emplace_back();
    thread.stack_table = StackTableIndex(tables.size() - 1);
    thread.name = name("thread", 3);
    thread.process = ProcessIndex(below(2));
    const bool has_weights = below(2) == 0;
    for (Index samples = below(40); samples > 0; --samples) {
      StackIndex stack;
      for (Index depth = below(5); depth > 0; --depth) {
        const LibraryIndex library = libraries.add({{.debug_name = name("library", 3)}});
        stack = builder.stack(
            stack, builder.frame(below(2) == 0
                                     ? FrameRow{profile.functions.add_label(name("f", 4))}
                                     : FrameRow{.address = Address::relative(library, below(3))}));
      }
      const std::size_t row = thread.samples.add(stack, below(30));
      thread.samples.column(count_metric).set(row, has_weights ? 1 + below(5) : 1);
    }
    for (Index markers = below(4); markers > 0; --markers) {
      const std::string text = name(below(2) == 0 ? "Start of test " : "End of test ", 3);
      thread.markers.push_back(
          {.start = static_cast<double>(below(30)), .name = thread.marker_strings.intern(text)});
    }
    sort_by_time(thread);
  }
  for (StackTableBuilder& builder : tables) {
    profile.stack_tables.add(std::move(builder.table));
  }
  return profile;
}

TEST_CASE("each sample from the first boundary on is in exactly one part") {
  int divided = 0;
  for (unsigned seed = 1; seed <= 200; ++seed) {
    CAPTURE(seed);
    std::minstd_rand random(seed);
    const Profile profile = random_profile(random);
    const std::vector<Part> parts = find_parts(profile);
    Totals all, expected, found;
    add_totals(profile, all);
    add_totals(profile, expected, parts.empty() ? -forever : parts.front().span.start);
    std::vector<Warning> warnings;
    split(profile, parts, warnings,
          [&](const Profile& part, const Part&) { add_totals(part, found); });
    CHECK(found == expected);
    const bool admits_loss = !warnings.empty() && warnings.front().code == "before-first-page";
    CHECK(admits_loss == (found != all));
    divided += parts.size() > 1 ? 1 : 0;
  }
  CHECK(divided > 100);
}

TEST_CASE("merging keeps the total of every stack, and samples in order") {
  for (unsigned seed = 1; seed <= 200; ++seed) {
    CAPTURE(seed);
    std::minstd_rand random(seed);
    std::vector<Profile> profiles;
    Totals expected, found;
    for (unsigned count = 1 + seed % 3; count > 0; --count) {
      add_totals(profiles.emplace_back(random_profile(random)), expected);
    }
    std::vector<Warning> warnings;
    const Profile merged = merge_profiles(
        std::move(profiles), seed % 2 == 0 ? MergeMode::by_name : MergeMode::processes, warnings);
    add_totals(merged, found);
    CHECK(found == expected);
    for (const Thread& thread : merged.threads) {
      CHECK(std::is_sorted(thread.samples.time.begin(), thread.samples.time.end()));
    }
  }
}

}  // namespace
}  // namespace symbolicate
