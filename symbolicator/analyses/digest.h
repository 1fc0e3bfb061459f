#pragma once

#include <optional>
#include <vector>

#include "symbolicator/pipeline.h"

namespace symbolicate {

/// Runs `steps` with each profile boiled down by `digest(item)` on any thread, and the digests
/// handed to `take(index, digest)` in order, so that sums do not depend on the number of threads.
template <typename Digest, typename Take>
[[nodiscard]] Report digest_batch(Session& session, const Batch& batch, Steps steps, Digest digest,
                                  Take take) {
  std::vector<std::optional<std::invoke_result_t<Digest, Item&>>> digests(batch.files.size());
  steps.consume = [&](Item& item) { digests[item.index] = digest(item); };
  steps.commit = [&](std::size_t index, ProfileReport&) {
    take(index, *std::exchange(digests[index], std::nullopt));
  };
  return process_batch(session, batch, steps);
}

}  // namespace symbolicate
