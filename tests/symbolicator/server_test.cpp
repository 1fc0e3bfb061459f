#include "symbolicate/server.h"

#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <csignal>
#include <future>
#include <thread>

#include "fetch/remote/remote.h"
#include "symbolicator/server/listener.h"

namespace symbolicate {
namespace {

constexpr const char* debug_id = "0123456789ABCDEF0123456789ABCDEF0";

/// A store on loopback that answers every path with one large symbol file.
class Store {
 public:
  const std::string sym = "MODULE Linux x86_64 " + std::string(debug_id) +
                          " libt.so\nFUNC 1000 10 0 f\n" + std::string(4 << 20, '\n');
  std::atomic<bool> holds_back_the_end = false;

  [[nodiscard]] Options options() const {
    return {.symbols = {"http://127.0.0.1:" + std::to_string(listener_.port())},
            .system = false,
            .cache = false};
  }

 private:
  server::Listener listener_{"127.0.0.1", 0, 0, [this](const server::Request&) -> server::Response {
                               return {.size = sym.size(), .write_body = [this](Sink& out) {
                                         out.write(sym);
                                         holds_back_the_end.wait(true);
                                       }};
                             }};
  std::jthread thread_{[this](const std::stop_token& stop) {
    listener_.run([&] { return stop.stop_requested(); });
  }};
};

bool sigpipe_is_untouched() {
  struct sigaction action{};
  sigset_t blocked;
  sigaction(SIGPIPE, nullptr, &action);
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return action.sa_handler == SIG_DFL && sigismember(&blocked, SIGPIPE) == 0;
}

TEST_CASE("a URL is shown without its secrets") {
  const std::array<std::pair<const char*, const char*>, 7> cases{{
      {"https://host/a@b/c", "https://host/a@b/c"},
      {"HTTP://user:pass@host:80/a", "HTTP://host:80/a"},
      {"https://user:p@ss@[::1]/a", "https://[::1]/a"},
      {"https://user:pa/s#s@host/a", "https://host/a"},
      {"https://token@host", "https://host"},
      {"https://host/a.zip?sig=x@y#part", "https://host/a.zip"},
      {"dir/me@home?.json", "dir/me@home?.json"},
  }};
  for (const auto& [url, shown] : cases) {
    CHECK(public_url(url) == shown);
  }
}

TEST_CASE("a download reports its progress, and can be cancelled half-way") {
  Store store;
  Options options = store.options();
  Progress furthest;
  options.progress = [&](const Progress& progress) {
    CHECK(progress.activity == "libt.so");
    furthest = progress;
  };
  const ModuleId module{"libt.so", debug_id};
  CHECK(Symbolicator(options).open(module).report().status == ModuleStatus::resolved);
  CHECK(furthest.done == store.sym.size());
  CHECK(furthest.total == store.sym.size());

  furthest = {};
  store.holds_back_the_end = true;
  options.cancelled = [&] { return furthest.done > 0; };
  CHECK_THROWS_AS((void)Symbolicator(options).open(module), Cancelled);
  store.holds_back_the_end = false;
  store.holds_back_the_end.notify_all();
}

TEST_CASE("serve returns when cancelled, and leaves its host's signals alone") {
  std::signal(SIGPIPE, SIG_DFL);
  const Store store;
  std::atomic<bool> is_done = false;
  Options options = store.options();
  options.cancelled = [&] { return is_done.load(); };
  std::future<std::vector<std::vector<Frame>>> client;
  const auto ask = [&](const std::string& url) {
    const std::shared_ptr<void> finish(nullptr, [&](void*) { is_done = true; });
    const Symbolicator remote({.system = false, .servers = {url}, .cache = false});
    return remote.open({"libt.so", debug_id}).lookup(std::array<std::uint64_t, 1>{0x1004});
  };
  serve(Symbolicator(options), {.on_ready = [&](const ServerAddress& address) {
          CHECK(sigpipe_is_untouched());
          client = std::async(std::launch::async, ask, address.url);
        }});
  CHECK(client.get().at(0).at(0).function == "f");
  CHECK(sigpipe_is_untouched());
}

}  // namespace
}  // namespace symbolicate
