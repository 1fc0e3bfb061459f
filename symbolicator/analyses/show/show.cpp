#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/errors.h"
#include "symbolicator/analyses/digest.h"
#include "symbolicator/analyses/show/close_up.h"
#include "symbolicator/analyses/source_finder.h"
#include "symbolicator/finder.h"

namespace symbolicate {
namespace {

std::vector<Call> by_weight(const std::map<std::string, double>& values) {
  std::vector<Call> calls;
  calls.reserve(values.size());
  for (const auto& [name, value] : values) {
    calls.push_back({name, value});
  }
  std::ranges::stable_sort(calls, std::greater(), &Call::value);
  return calls;
}

/// The lines that were sampled with a few around each, and all between those that are near.
void add_excerpts(const std::string& file, const SourceFile& source,
                  const std::set<std::uint32_t>& sampled, Listing& listing) {
  constexpr std::size_t context = 3;
  constexpr std::size_t longest_gap = 12;
  if (*sampled.rbegin() > source.lines.size()) {
    listing.report.warnings.push_back(
        {"other-source", fmt::format("{} has no line {}, so it is not the source that was profiled",
                                     source.path, *sampled.rbegin())});
    return;
  }
  std::size_t end = 0;
  for (const std::size_t line : sampled) {
    if (end == 0 || line > end + longest_gap) {
      end = line - std::min(line, context + 1);
      listing.source.push_back({file, source.path, static_cast<std::uint32_t>(end + 1)});
    }
    for (; end < std::min(line + context, source.lines.size()); ++end) {
      listing.source.back().lines.push_back(source.lines[end]);
    }
  }
}

void add_lines(const CloseUp& function, const SourceFinder& finder, Listing& listing) {
  std::map<std::string, std::set<std::uint32_t>> sampled;
  for (const auto& [place, cost] : function.lines) {
    listing.lines.push_back({place.first, place.second, cost.self, cost.total});
    sampled[place.first].insert(place.second);
  }
  std::ranges::stable_sort(listing.lines, std::greater(),
                           [](const LineCost& it) { return std::pair(it.total, it.self); });
  for (const auto& [file, lines] : sampled) {
    if (const auto source = finder.read(file)) {
      add_excerpts(file, *source, lines, listing);
    } else if (!finder.has_nowhere_to_look()) {
      listing.report.warnings.push_back(
          {"no-source", file + " is in none of the directories that source may be read from"});
    }
  }
}

double weight_of(const SampledCode& code) {
  double weight = 0;
  for (const auto& [address, place] : code.places) {
    weight += place.total;
  }
  return weight;
}

/// Throws Error if they cannot be had.
void add_instructions(const ModuleBinary& binary, std::uint64_t start, const SampledCode& code,
                      Listing& listing) {
  const std::uint64_t size = std::max(code.size, code.places.rbegin()->first - start + 1);
  Disassembly found = binary.disassemble(start, size, AssemblySyntax::att);
  if (!found.failure.empty()) {
    throw Error(found.failure);
  }
  for (Instruction& instruction : found.instructions) {
    InstructionCost cost{instruction.address, std::move(instruction.text)};
    // A return address was nudged into its call.
    for (auto place = code.places.lower_bound(cost.address);
         place != code.places.end() && place->first < cost.address + instruction.size; ++place) {
      cost.self += place->second.self;
      cost.total += place->second.total;
      cost.line = place->second.line;
    }
    listing.instructions.push_back(std::move(cost));
  }
}

/// Of the one build in which the function weighs most.
void add_assembly(const CloseUp& function, const Session& session, const Batch& batch,
                  Listing& listing) {
  if (function.code.empty()) {
    throw Error("no symbols say where its machine code is");
  }
  const auto& [heaviest, main] = *std::ranges::max_element(
      function.code, {}, [](const auto& it) { return weight_of(it.second); });
  const auto binary =
      SearchFinder(session.search, batch.inputs[main.input].sources).find_binary(main.module);
  if (!binary) {
    throw Error("no source of symbols has the binary of " + main.module.debug_name +
                "; add the program or library itself");
  }
  bool has_other_builds = false;
  for (const auto& [range, code] : function.code) {
    if (range.debug_name == heaviest.debug_name && range.debug_id == heaviest.debug_id) {
      add_instructions(*binary, range.start, code, listing);
    } else {
      has_other_builds = true;
    }
  }
  if (has_other_builds) {
    listing.report.warnings.push_back(
        {"several-builds", fmt::format("the instructions and their samples are only those of {} {}",
                                       heaviest.debug_name, heaviest.debug_id)});
  }
}

}  // namespace

Listing show(const Symbolicator& symbolicator, const ShowJob& job) {
  const FunctionChoice choice(job.function);
  const SourceFinder finder(job.source);
  const std::string metric = wanted_metric(job.metric, job.cpu);
  Session session(symbolicator);
  const Batch batch = open_inputs(session, job.inputs);
  CloseUps found;
  Listing listing;
  listing.report = digest_batch(
      session, batch, {.selection = job.selection, .gates = job.gates, .metric = metric},
      [&](Item& item) { return look_closely(item.profile, item.file.input, metric, choice); },
      [&](std::size_t, const CloseUps& own) { found.add(own); });
  if (found.functions.empty() && exit_code(listing.report) == 1) {
    return listing;
  }
  std::map<FunctionKey, double> weights;
  for (const auto& [key, function] : found.functions) {
    weights[key] = function.cost.total;
  }
  choice.require_one(weights, listing.report.coverage);
  const auto& [key, function] = *found.functions.begin();
  listing = {.name = key.name,
             .library = key.library,
             .script = key.script,
             .metric = found.metric.name,
             .unit = found.metric.unit,
             .self = function.cost.self,
             .total = function.cost.total,
             .all = found.all,
             .callers = by_weight(function.callers),
             .callees = by_weight(function.callees),
             .report = std::move(listing.report)};
  add_lines(function, finder, listing);
  try {
    if (job.assembly) {
      add_assembly(function, session, batch, listing);
    }
  } catch (const MachineError&) {
    throw;
  } catch (const Error& error) {
    listing.report.warnings.push_back(
        {"no-instructions", std::string("its instructions cannot be listed: ") + error.what()});
  }
  return listing;
}

}  // namespace symbolicate
