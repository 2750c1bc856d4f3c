#include "base/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "base/denormals.h"
#include "base/machine.h"
#include "base/messages.h"

namespace reckon {
namespace {

// Waking a sleeping thread takes tens of microseconds, longer than the gap between two loops of one training step.
constexpr std::chrono::microseconds kSpinBeforeSleep{200};

thread_local bool inside_pool = false;
thread_local int seat = 0;  // Each worker has its own, and all other threads have the first.

// Each thread starts on a range of its own, the same in every loop, and then helps with the others. So a core goes on
// with the rows that its cache holds from the op before, and cores do not fight over one counter.
class Loop {
 public:
  Loop(FunctionRef<void(int64_t)> body, int64_t count, int threads)
      : body_(body), ranges_(std::span(storage_).first(std::min<int64_t>({count, threads, kMostRanges}))) {
    const int64_t parts = std::ssize(ranges_);
    for (int64_t i = 0; i < parts; ++i) {
      ranges_[i].next.store(count * i / parts, std::memory_order_relaxed);
      ranges_[i].end = count * (i + 1) / parts;
    }
  }

  [[nodiscard]] bool has_work() const { return has_work_.load(std::memory_order_relaxed); }

  void take_indices() {
    for (size_t turn = 0; turn < ranges_.size() && has_work(); ++turn) {
      Range& range = ranges_[(seat + turn) % ranges_.size()];
      for (int64_t i = range.next++; i < range.end; i = range.next++) call(i);
    }
    has_work_.store(false, std::memory_order_relaxed);
  }

  void rethrow_first_error() const {
    if (error_) std::rethrow_exception(error_);
  }

  std::atomic<int> helpers{0};

 private:
  static constexpr int64_t kMostRanges = 64;

  struct alignas(64) Range {
    std::atomic<int64_t> next;
    int64_t end = 0;
  };

  void call(int64_t i) {
    try {
      body_(i);
    } catch (...) {
      const std::lock_guard lock(error_mutex_);
      if (!error_ || i < error_index_) error_ = std::current_exception(), error_index_ = i;
    }
  }

  FunctionRef<void(int64_t)> body_;
  std::array<Range, kMostRanges> storage_;
  std::span<Range> ranges_;
  std::atomic<bool> has_work_ = true;
  std::mutex error_mutex_;
  std::exception_ptr error_;
  int64_t error_index_ = 0;
};

// The pool's mutex is held for nanoseconds, and to sleep on it would take microseconds.
void acquire(std::unique_lock<std::mutex>& lock) {
  constexpr int kTries = 64;
  for (int i = 0; i < kTries; ++i) {
    if (lock.try_lock()) return;
  }
  lock.lock();
}

}  // namespace

class ThreadPool {
 public:
  static ThreadPool& get() {
    static ThreadPool& pool = *new ThreadPool;  // Never destroyed: static objects may still use it at exit.
    // A forked child has none of the workers, and they may have held the locks. It starts its own when it needs them.
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
      const int threads = std::max<int>(pool.size_, pool.owed_);
      new (&pool) ThreadPool(threads);
    });
    if (pool.owed_.load(std::memory_order_relaxed) > 0) {
      if (const int threads = pool.owed_.exchange(0); threads > 0) pool.resize(threads);
    }
    return pool;
  }

  [[nodiscard]] int size() const { return size_; }

  void resize(int threads) {
    const std::lock_guard resizing(resize_mutex_);
    if (threads == size_) return;
    announce([&] { stopping_ = true; });
    for (std::thread& worker : workers_) worker.join();
    workers_.clear();
    stopping_ = false;
    size_ = threads;
    for (int i = 1; i < threads; ++i) workers_.emplace_back([this, i] { serve(i); });
  }

  void run(Loop& loop) {
    announce([&] { loops_.push_back(&loop); });
    const bool was_inside = std::exchange(inside_pool, true);
    loop.take_indices();
    inside_pool = was_inside;
    {
      const std::unique_lock lock = locked();
      std::erase(loops_, &loop);
    }
    while (loop.helpers > 0) std::this_thread::yield();
  }

  // A thread that is inside a loop or a chore joins no other loop, whose body might need a lock that it holds.
  void help_while(const std::atomic<bool>& is_waiting) {
    const FlushDenormals flush;
    const bool was_inside = std::exchange(inside_pool, true);
    std::unique_lock lock(mutex_);
    while (is_waiting) {
      const auto loop = was_inside ? loops_.end() : std::ranges::find_if(loops_, &Loop::has_work);
      loop != loops_.end() ? help(**loop, lock) : await_news(announcements_, lock);
    }
    inside_pool = was_inside;
  }

  void wake_all() {
    announce([] {});
  }

  void schedule(Chore& chore) {
    announce([&] {
      if (!chore.wanted_ && !chore.running_) chores_.push_back(&chore);
      chore.wanted_ = true;
    });
  }

  void withdraw(Chore& chore) {
    std::unique_lock lock(mutex_);
    chore.withdrawn_ = true;
    chore_done_.wait(lock, [&] { return !chore.running_; });
    std::erase(chores_, &chore);
    chore.wanted_ = chore.withdrawn_ = false;
  }

 private:
  ThreadPool() { resize(usable_cores()); }
  explicit ThreadPool(int owed) : owed_(owed) {}

  std::unique_lock<std::mutex> locked() {
    std::unique_lock lock(mutex_, std::defer_lock);
    acquire(lock);
    return lock;
  }

  void announce(FunctionRef<void()> change) {
    {
      const std::unique_lock lock = locked();
      change();
      ++announcements_;
    }
    news_.notify_all();
  }

  void serve(int own_seat) {
    const FlushDenormals flush;
    seat = own_seat;
    inside_pool = true;
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      const uint64_t seen = announcements_;
      if (const auto loop = std::ranges::find_if(loops_, &Loop::has_work); loop != loops_.end()) {
        help(**loop, lock);
      } else if (!chores_.empty()) {
        do_next_chore(lock);
      } else {
        await_news(seen, lock);
      }
    }
  }

  static void help(Loop& loop, std::unique_lock<std::mutex>& lock) {
    ++loop.helpers;
    lock.unlock();
    loop.take_indices();
    --loop.helpers;
    acquire(lock);
  }

  void do_next_chore(std::unique_lock<std::mutex>& lock) {
    Chore& chore = *chores_.front();
    chores_.erase(chores_.begin());
    chore.wanted_ = false;
    chore.running_ = true;
    lock.unlock();
    const bool more = chore.work();
    lock.lock();
    chore.running_ = false;
    chore.wanted_ = (chore.wanted_ || more) && !chore.withdrawn_;
    if (chore.wanted_) chores_.push_back(&chore);
    chore_done_.notify_all();
  }

  void await_news(uint64_t seen, std::unique_lock<std::mutex>& lock) {
    const auto has_news = [&] { return announcements_ != seen; };
    lock.unlock();
    const auto deadline = std::chrono::steady_clock::now() + kSpinBeforeSleep;
    while (!has_news() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    acquire(lock);
    news_.wait(lock, has_news);
  }

  std::mutex resize_mutex_;
  std::vector<std::thread> workers_;  // Guarded by resize_mutex_.
  std::atomic<int> size_ = 1;
  std::atomic<int> owed_ = 0;  // The size to take at the next use.
  std::atomic<uint64_t> announcements_ = 0;

  std::mutex mutex_;  // Guards everything below.
  std::condition_variable news_;
  std::condition_variable chore_done_;
  std::vector<Loop*> loops_;
  std::vector<Chore*> chores_;
  bool stopping_ = false;
};

void set_num_threads(int threads) {
  if (threads < 0 || threads > kMostThreads) {
    fail("threads is {}; it must be from 1 to {}, or 0 for one per core.", threads, kMostThreads);
  }
  ThreadPool::get().resize(threads == 0 ? usable_cores() : threads);
}

int num_threads() { return ThreadPool::get().size(); }

void parallel_for(int64_t count, FunctionRef<void(int64_t)> body) {
  if (!inside_pool) return shared_for(count, body);
  for (int64_t i = 0; i < count; ++i) body(i);
}

void shared_for(int64_t count, FunctionRef<void(int64_t)> body) {
  if (count <= 1 || num_threads() == 1) {
    for (int64_t i = 0; i < count; ++i) body(i);
    return;
  }
  Loop loop(body, count, num_threads());
  ThreadPool::get().run(loop);
  loop.rethrow_first_error();
}

void Signal::wait(std::unique_lock<std::mutex>& lock, FunctionRef<bool()> is_ready) {
  while (!is_ready()) {
    is_awaited_ = true;
    lock.unlock();
    ThreadPool::get().help_while(is_awaited_);
    lock.lock();
  }
}

void Signal::notify() {
  if (is_awaited_.exchange(false)) ThreadPool::get().wake_all();
}

void Chore::schedule() { ThreadPool::get().schedule(*this); }

void Chore::withdraw() { ThreadPool::get().withdraw(*this); }

}  // namespace reckon
