// The program that reads native files for the library. LLVM crashes or hangs on some damaged ones,
// and here that costs nothing but this process.

#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <thread>

#include "base/errors.h"
#include "formats/symbols/native/encoding.h"
#include "worker/answers.h"

namespace symbolicate::worker {
namespace {

using protocol::encode;
using protocol::PacketKind;

constexpr int socket = STDIN_FILENO;

/// Ends this process once the library's has ended, whatever the other threads are stuck in.
void follow_library() {
  for (pollfd hangup{socket, POLLRDHUP, 0}; poll(&hangup, 1, -1) <= 0;) {
  }
  _exit(0);
}

MappedFile map(int descriptor) {
  // A File cannot adopt a descriptor, but its own can be pointed elsewhere.
  const File file = File::standard_input();
  if (dup2(descriptor, file.descriptor()) < 0) {
    throw_system_error("cannot receive it");
  }
  return MappedFile(file);
}

class Server {
 public:
  void serve() {
    for (protocol::Packet packet; protocol::receive_packet(socket, packet, [] {});) {
      if (packet.kind == PacketKind::close) {
        if (tables_.erase(protocol::decode<std::uint64_t>(packet.bytes)) > 0) {
          malloc_trim(0);
        }
        continue;
      }
      try {
        send(PacketKind::done,
             encode(handle(protocol::decode<protocol::Request>(packet.bytes), packet.descriptor)));
      } catch (const std::exception& error) {
        send(PacketKind::failed, error.what());
      }
      close(packet.descriptor);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<Warning> handle(const protocol::Request& request, int descriptor) {
    ThreadBudget budget(request.threads);
    const Work work{budget, request.max_unpacked_bytes, [this] { report_progress(); }};
    const Reply reply = [this](std::string_view part) { send(PacketKind::part, part); };
    const auto answer_it = [&](const auto& question) -> std::vector<Warning> {
      if constexpr (requires(MappedFile file) { answer(question, file, work, reply); }) {
        answer(question, map(descriptor), work, reply);
        return {};
      } else {
        auto& binary = tables_[request.table];
        binary = binary ? std::move(binary) : open_binary(map(descriptor), request.source, work);
        answer(question, *binary, work, reply);
        return binary->warnings.list();
      }
    };
    return std::visit(answer_it, request.question);
  }

  void send(PacketKind kind, std::string_view bytes) {
    const std::lock_guard lock(sending_);
    last_sent_ = Clock::now();
    if (!protocol::send_packet(socket, kind, bytes)) {
      _exit(1);
    }
  }

  void report_progress() {
    constexpr std::chrono::milliseconds interval(200);
    if (Clock::now() - last_sent_.load() > interval) {
      send(PacketKind::progress, {});
    }
  }

  std::map<std::uint64_t, std::unique_ptr<Binary>> tables_;
  std::mutex sending_;
  std::atomic<Clock::time_point> last_sent_ = Clock::now();
};

}  // namespace
}  // namespace symbolicate::worker

int main(int argc, char** argv) {
  using namespace symbolicate;
  if (argc != 2 || argv[1] != protocol::version_argument) {
    static_cast<void>(
        std::fputs("This program is a part of symbolicate, which starts it.\n", stderr));
    return protocol::wrong_version_exit_code;
  }
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  std::thread(worker::follow_library).detach();
  worker::Server().serve();
  _exit(0);
}
