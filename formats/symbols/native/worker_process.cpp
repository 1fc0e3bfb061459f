#include "formats/symbols/native/worker_process.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "base/errors.h"
#include "base/os/environment.h"
#include "formats/symbols/native/encoding.h"
#include "formats/symbols/native/protocol.h"

namespace symbolicate {
namespace {

[[noreturn]] void throw_failed_start(const std::string& program, const ProcessEnd& end) {
  throw MachineError(
      end.exit_code == protocol::wrong_version_exit_code
          ? program + " is of another release than this library; install the two together"
          : fmt::format("{} did not start ({}); check the limits on memory and processes, and "
                        "run it by hand to see whether it lacks a library",
                        program, end.description));
}

[[noreturn]] void throw_death(const ProcessEnd& end) {
  if (end.was_killed) {
    throw MachineError(fmt::format(
        "symbolicate-worker was ended from outside ({}), perhaps for want of memory; free some, or "
        "lower the option `jobs` (--jobs)",
        end.description));
  }
  throw Error("the reader crashed on it (" + end.description + ")");
}

}  // namespace

std::string find_worker_program(const Options& options) {
  if (!options.worker.empty()) {
    if (!is_regular_file(options.worker)) {
      throw UsageError(options.worker + ": no such worker program");
    }
    return options.worker;
  }
  // We are in the build tree, in <prefix>/bin or <prefix>/lib, or in <prefix>/lib/<triplet>.
  const auto relative_path =
      fmt::format("libexec/symbolicate/symbolicate-worker{}", program_suffix());
  constexpr int levels = 3;
  const std::string own = own_file();
  std::string folder = own;
  for (int level = 0; level < levels; ++level) {
    folder = parent_path(folder);
    // The search may climb into a folder such as /tmp, where anyone may write.
    if (auto candidate = join_path(folder, relative_path); has_trusted_owner(candidate, own)) {
      return candidate;
    }
  }
  throw MachineError(fmt::format(
      "cannot read native files: {} is not installed in {} or the two folders above it; copy the "
      "whole installation, and not the program alone",
      relative_path, parent_path(own)));
}

std::vector<Warning> WorkerProcess::ask(std::string_view request, const File& file,
                                        const PartHandler& on_part) {
  const std::lock_guard turn(turn_);
  // A used worker may have been killed from outside or damaged by an earlier file, so only a
  // fresh one's death is blamed on this file.
  bool may_retry = process_.has_value();
  const auto take_part = [&](std::string_view part) {
    may_retry = false;
    on_part(part);
  };
  Packet last;
  for (;;) {
    if (!process_) {
      start();
    }
    {
      const std::lock_guard sending(sending_);
      send_packet(process_->channel(), PacketKind::request, request, &file);
    }
    if (receive_answer(last, take_part)) {
      break;
    }
    if (const ProcessEnd end = stop(); !std::exchange(may_retry, false)) {
      throw_death(end);
    }
  }
  if (last.kind != PacketKind::done) {
    throw_error(last.kind == PacketKind::failed ? ErrorKind::data : ErrorKind::machine, last.bytes);
  }
  return protocol::decode<std::vector<Warning>>(last.bytes);
}

void WorkerProcess::close_table(std::uint64_t table) {
  const std::lock_guard sending(sending_);
  if (process_) {
    send_packet(process_->channel(), PacketKind::close, protocol::encode(table));
  }
}

void WorkerProcess::start() {
  const std::string program = find_worker_program(options_);
  {
    const std::lock_guard sending(sending_);
    process_.emplace(program, std::string(protocol::version_argument));
  }
  Packet first;
  bool has_spoken = false;
  try {
    has_spoken = receive_answer(first, [](std::string_view) {});
  } catch (const Error&) {
    throw MachineError(program +
                       " does not answer; check that it is the worker, and whether this "
                       "machine is overloaded");
  }
  if (!has_spoken || first.kind != PacketKind::ready) {
    const ProcessEnd end = stop();
    if (first.kind == PacketKind::machine_fault) {
      throw MachineError(program + ": " + first.bytes);
    }
    throw_failed_start(program, end);
  }
}

ProcessEnd WorkerProcess::stop() {
  // Before the lock, whose holder may be blocked in writing to a worker that has hung.
  ProcessEnd end = process_->stop();
  const std::lock_guard sending(sending_);
  process_.reset();
  return end;
}

bool WorkerProcess::receive_answer(Packet& last, const PartHandler& on_part) {
  try {
    while (receive(last)) {
      if (last.kind == PacketKind::part) {
        on_part(last.bytes);
      } else if (last.kind != PacketKind::progress) {
        return true;
      }
    }
    return false;
  } catch (...) {
    stop();
    throw;
  }
}

bool WorkerProcess::receive(Packet& packet) const {
  constexpr std::chrono::milliseconds cancel_interval(100);
  const std::chrono::seconds limit(options_.worker_timeout_seconds);
  return receive_packet(process_->channel(), packet, [&] {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    for (;;) {
      if (options_.cancelled && options_.cancelled()) {
        throw Cancelled();
      }
      if (process_->channel().await_input(cancel_interval)) {
        return;
      }
      if (std::chrono::steady_clock::now() > deadline) {
        throw Error(fmt::format("the reader hung on it for {} s", limit.count()));
      }
    }
  });
}

}  // namespace symbolicate
