#include "symbolicator/resolver.h"

#include "symbolicator/apply.h"

namespace symbolicate {
namespace {

/// One library's part in resolving a profile.
struct Request {
  Index library = no_index;
  std::vector<std::uint64_t> addresses{};
  Located located{};
};

/// For the libraries that frames touch, those with the most addresses first.
std::vector<Request> collect_addresses(const Profile& profile) {
  std::vector<Request> requests(profile.libraries.size());
  for (const Thread& thread : profile.threads) {
    for (const FrameRow& frame : thread.frames) {
      if (frame.has_address()) {
        requests[frame.library].library = frame.library;
        requests[frame.library].addresses.push_back(frame.address);
      }
    }
  }
  std::erase_if(requests, [](const Request& request) { return request.addresses.empty(); });
  for (Request& request : requests) {
    auto& addresses = request.addresses;
    std::ranges::sort(addresses);
    addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  }
  std::ranges::stable_sort(requests, std::greater{},
                           [](const Request& request) { return request.addresses.size(); });
  return requests;
}

}  // namespace

ProfileSymbols resolve(Session& session, const SourceChain& own_sources, Profile& profile,
                       Tally& tally) {
  std::vector<ModuleId> modules;
  modules.reserve(profile.libraries.size());
  for (const Library& library : profile.libraries) {
    modules.push_back(library.id);
  }
  std::vector<Request> requests = collect_addresses(profile);
  ProfileSymbols symbols(profile.libraries.size());
  session.workers.for_each(requests.size(), [&](std::size_t index) {
    session.check_cancelled();
    Request& request = requests[index];
    request.located = session.search.locate(
        {modules[request.library], request.addresses, modules}, own_sources,
        [&](const SymbolTable& table) { symbols[request.library] = table.lookup(request.addresses); });
  });
  session.workers.for_each(profile.threads.size(),
                           [&](std::size_t index) { apply_symbols(symbols, profile.threads[index]); });

  const std::vector<FrameCount> counts = count_frames(profile);
  tally.add_named(counts.back().named);
  for (const Request& request : requests) {
    std::vector<std::uint64_t> answered;
    for (const Symbol& symbol : symbols[request.library].found) {
      answered.push_back(symbol.address);
    }
    tally.add(modules[request.library], request.located, request.addresses, answered,
              counts[request.library]);
  }
  return symbols;
}

}  // namespace symbolicate
