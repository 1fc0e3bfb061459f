#include "symbolicator/resolver.h"

#include <set>

#include "symbolicator/apply.h"
#include "symbolicator/finder.h"
#include "symbolicator/rebase.h"

namespace symbolicate {
namespace {

/// One library's part in resolving a profile.
struct Request {
  LibraryIndex library{};
  std::vector<std::uint64_t> addresses{};
  Located located{};
  std::optional<Rebase> rebase{};  ///< For a library whose addresses are not relative.
  /// For a rewriter, which knows a rebased library's addresses as they were recorded.
  std::optional<Symbols> as_recorded{};
};

/// For the libraries that frames touch, those with the most addresses first.
std::vector<Request> collect_addresses(const Profile& profile) {
  IndexedVector<LibraryIndex, Request> requests(profile.libraries.size());
  for (const StackTable& table : profile.stack_tables) {
    for (const FrameRow& frame : table.frames) {
      if (const LibraryIndex library = frame.address.library()) {
        requests[library].library = library;
        requests[library].addresses.push_back(frame.address.value());
      }
    }
  }
  std::erase_if(requests, [&](const Request& request) {
    return request.addresses.empty() || profile.libraries[request.library].kind == LibraryKind::jit;
  });
  for (Request& request : requests) {
    auto& addresses = request.addresses;
    std::ranges::sort(addresses);
    addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  }
  std::ranges::stable_sort(requests, std::greater{},
                           [](const Request& request) { return request.addresses.size(); });
  return requests;
}

/// The binary of the same build as `table`, if only that can tell the library's layout.
std::shared_ptr<const ModuleBinary> binary_for(const Library& library, const SymbolTable& table,
                                               const FileFinder& finder) {
  const SymbolTableInfo& symbols = table.info();
  if (library.address_space != AddressSpace::file_offset || !symbols.segments.empty()) {
    return nullptr;
  }
  ModuleId build = library.id;
  if (!symbols.id.debug_id.empty() && symbols.id.debug_id != build.debug_id) {
    build.debug_id = symbols.id.debug_id;
    build.code_id = symbols.id.code_id;
  }
  return finder.find_binary(build);
}

Symbols look_up(const SymbolTable& table, const Profile& profile, const FileFinder& finder,
                Request& request) {
  const Library& library = profile.libraries[request.library];
  if (library.address_space == AddressSpace::relative) {
    return table.lookup(request.addresses);
  }
  const Rebase& rebase =
      request.rebase.emplace(library, table, binary_for(library, table, finder).get());
  Symbols symbols = table.lookup(rebase.all(request.addresses));
  if (profile.rewriter) {
    Symbols& as_recorded = request.as_recorded.emplace();
    for (const std::uint64_t address : request.addresses) {
      if (const Symbol* const symbol = symbols.find(rebase(address).value_or(no_address))) {
        as_recorded.add_from(symbols, *symbol, address);
      }
    }
  }
  return symbols;
}

/// Moves frames to the addresses that were looked up for them.
void make_relative(std::vector<Request>& requests, Profile& profile) {
  IndexedVector<LibraryIndex, const Rebase*> rebases(profile.libraries.size());
  for (Request& request : requests) {
    if (!request.rebase || !request.located.table) {
      continue;
    }
    if (const auto& warning = request.rebase->warning()) {
      request.located.report.warnings.push_back(*warning);
    }
    if (request.rebase->is_certain()) {
      rebases[request.library] = &*request.rebase;
      request.addresses = request.rebase->all(request.addresses);
      Library& library = profile.libraries[request.library];
      library = {.id = library.id, .kind = library.kind};
    }
  }
  if (std::ranges::count(rebases, nullptr) < std::ssize(rebases)) {
    rebase_frames(rebases, profile);
  }
}

/// For each module that the recording has symbols of, the addresses that they name, rising. It is
/// simpleperf that stores symbols, and the kernel's come from kallsyms.
IndexedVector<LibraryIndex, std::set<std::uint64_t>> named_by_recording(const Profile& profile) {
  IndexedVector<LibraryIndex, std::set<std::uint64_t>> named(profile.libraries.size());
  const bool stores_symbols = profile.meta.product == "simpleperf";
  for (const StackTable& table : profile.stack_tables) {
    for (const FrameRow& frame : table.frames) {
      if (const LibraryIndex library = frame.address.library();
          library && frame.function &&
          (stores_symbols || profile.libraries[library].kind == LibraryKind::kernel)) {
        named[library].insert(frame.address.value());
      }
    }
  }
  return named;
}

}  // namespace

ProfileSymbols resolve(Session& session, const SourceChain& own_sources, Profile& profile,
                       Tally& tally) {
  IndexedVector<LibraryIndex, ModuleId> modules;
  modules.reserve(profile.libraries.size());
  for (const Library& library : profile.libraries) {
    modules.push_back(library.id);
  }
  std::vector<Request> requests = collect_addresses(profile);
  ProfileSymbols symbols(profile.libraries.size());
  const SearchFinder finder(session.search, own_sources);
  session.budget.for_each(requests.size(), [&](std::size_t index) {
    session.check_cancelled();
    Request& request = requests[index];
    request.located = session.search.locate({modules[request.library], request.addresses, modules},
                                            own_sources, [&](const SymbolTable& table) {
                                              symbols[request.library] =
                                                  look_up(table, profile, finder, request);
                                            });
  });
  const auto recorded = named_by_recording(profile);
  make_relative(requests, profile);
  apply_symbols(symbols, profile, session.budget);

  FrameCounts counts = count_frames(profile);
  for (const LibraryIndex library : profile.libraries.indices()) {
    if (profile.libraries[library].kind == LibraryKind::jit) {  // No module of the report.
      counts.elsewhere.all += counts.by_library[library].all;
      counts.elsewhere.named += counts.by_library[library].named;
    }
  }
  tally.add_elsewhere(counts.elsewhere);
  for (Request& request : requests) {
    std::vector<std::uint64_t> answered;
    for (const Symbol& symbol : symbols[request.library].found) {
      answered.push_back(symbol.address);
    }
    if (ModuleReport& report = request.located.report;
        report.status == ModuleStatus::missing && !recorded[request.library].empty()) {
      report.status = ModuleStatus::resolved;
      report.source = report.file = "the recording";
      answered.assign(recorded[request.library].begin(), recorded[request.library].end());
    }
    tally.add(modules[request.library], request.located, request.addresses, answered,
              counts.by_library[request.library]);
    if (request.as_recorded && request.located.table) {
      symbols[request.library] = std::move(*request.as_recorded);
    }
  }
  if (!profile.rewriter) {
    symbols.clear();
  }
  return symbols;
}

}  // namespace symbolicate
