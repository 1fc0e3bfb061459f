#include "symbolicator/analyses/diff/renames.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <unordered_map>

namespace symbolicate {
namespace {

/// A function's library or script.
using Home = std::string_view;

Home home_of(const NameTable& names, Index name) {
  const NameTable::Entry entry = names.entry(name);
  return entry.script.empty() ? entry.library : entry.script;
}

/// The functions of one name that are on one side only.
struct Namesakes {
  std::vector<Index> before, after;
};

std::vector<Namesakes> namesakes_in(const NameTable& names, const std::vector<Presence>& presence) {
  std::unordered_map<std::string_view, Namesakes> by_name;
  for (Index name = 0; name < names.size(); ++name) {
    const NameKind kind = names.kind(name);
    if (kind != NameKind::group && presence[name].before != presence[name].after) {
      // Code without a name is called after its library.
      Namesakes& own = by_name[kind == NameKind::address ? "" : names[name]];
      (presence[name].before ? own.before : own.after).push_back(name);
    }
  }
  // A name that very many have, like `main` in each page's script, says nothing of any.
  constexpr std::size_t most_pairs = 10'000;
  std::vector<Namesakes> all;
  for (auto& [name, own] : by_name) {
    if (const std::size_t pairs = own.before.size() * own.after.size();
        pairs > 0 && pairs <= most_pairs) {
      all.push_back(std::move(own));
    }
  }
  return all;
}

/// How much of their beginnings and ends two names share.
std::ptrdiff_t likeness(Home a, Home b) {
  return (std::ranges::mismatch(a, b).in1 - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

/// A home that is gone became the new one with which it shares most names, if those are many.
std::map<Home, Home> renamed_homes(const NameTable& names, const std::vector<Presence>& presence,
                                   const std::vector<Namesakes>& namesakes) {
  struct Census {
    Presence presence;
    std::size_t functions = 0;
  };
  std::unordered_map<Home, Census> homes;
  for (Index name = 0; name < names.size(); ++name) {
    Census& home = homes[home_of(names, name)];
    home.presence.before |= presence[name].before;
    home.presence.after |= presence[name].after;
    ++home.functions;
  }
  std::map<std::pair<Home, Home>, std::size_t> shared;
  for (const Namesakes& own : namesakes) {
    for (const Index before : own.before) {
      for (const Index after : own.after) {
        ++shared[{home_of(names, before), home_of(names, after)}];
      }
    }
  }
  std::vector<std::tuple<std::size_t, std::ptrdiff_t, Home, Home>> candidates;
  for (const auto& [pair, count] : shared) {
    const Census& before = homes[pair.first];
    const Census& after = homes[pair.second];
    if (before.presence.only_before() && after.presence.only_after() &&
        4 * count >= std::min(before.functions, after.functions)) {
      candidates.emplace_back(count, likeness(pair.first, pair.second), pair.first, pair.second);
    }
  }
  std::ranges::sort(candidates, std::greater());
  std::map<Home, Home> renamed;
  std::set<Home> taken;
  for (const auto& [count, alike, before, after] : candidates) {
    if (!renamed.contains(before) && taken.insert(after).second) {
      renamed[before] = after;
    }
  }
  return renamed;
}

}  // namespace

std::vector<Index> pair_functions(const NameTable& names, const std::vector<Presence>& presence) {
  const std::vector<Namesakes> namesakes = namesakes_in(names, presence);
  const std::map<Home, Home> renamed = renamed_homes(names, presence, namesakes);
  std::vector<Index> paired(names.size());
  std::iota(paired.begin(), paired.end(), 0);
  for (const Namesakes& own : namesakes) {
    for (const Index before : own.before) {
      const Home old_home = home_of(names, before);
      const auto new_home = renamed.find(old_home);
      for (const Index after : own.after) {
        // Some formats do not say where a function is.
        const bool is_homeless = own.before.size() == 1 && own.after.size() == 1 &&
                                 names.kind(before) != NameKind::address &&
                                 (old_home.empty() || home_of(names, after).empty());
        if (is_homeless ||
            (new_home != renamed.end() && new_home->second == home_of(names, after))) {
          paired[before] = after;
        }
      }
    }
  }
  return paired;
}

}  // namespace symbolicate
