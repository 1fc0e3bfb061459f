#include "formats/symbols/native/worker_pool.h"

#include <algorithm>
#include <memory>

#include "formats/symbols/native/encoding.h"

namespace symbolicate {

WorkerPool::Seat::Seat(WorkerPool& pool) : pool_(pool) {
  const std::lock_guard lock(pool.mutex_);
  auto& members = pool.members_;
  const auto idlest = std::ranges::min_element(
      members, {}, [](const Member& member) { return member.requests.load(); });
  const bool grow = members.empty() || (idlest->requests > 0 && members.size() < pool.limit_);
  member_ = grow ? &members.emplace_back(pool.options_) : &*idlest;
  table_ = ++pool.tables_;
}

WorkerPool::Seat::~Seat() { member_->process.close_table(table_); }

std::vector<Warning> WorkerPool::Seat::ask(protocol::Request request, const File& file,
                                           const PartHandler& on_part) const {
  request.table = table_;
  request.threads = pool_.limit_;
  request.max_unpacked_bytes = pool_.options_.max_unpacked_bytes;
  ++member_->requests;
  const auto leave = [](Member* member) { --member->requests; };
  const std::unique_ptr<Member, decltype(leave)> counted(member_, leave);
  return member_->process.ask(protocol::encode(std::move(request)), file, on_part);
}

}  // namespace symbolicate
