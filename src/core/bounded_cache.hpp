#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace strida {

/// A thread-safe map from byte strings to shared values that forgets the least recently used.
template <class Value>
class BoundedCache {
 public:
  explicit BoundedCache(size_t capacity) : capacity_(capacity) {}

  /// `make` runs outside the lock, so two threads that miss together may both call it.
  template <class Make>
  std::shared_ptr<Value> find_or_make(std::string_view key, Make&& make) {
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = index_.find(key); found != index_.end()) {
        entries_.splice(entries_.begin(), entries_, found->second);
        return found->second->value;
      }
    }
    std::shared_ptr<Value> value = make();
    const std::lock_guard lock(mutex_);
    if (index_.contains(key)) return value;
    entries_.push_front({std::string(key), value});
    index_.emplace(entries_.front().key, entries_.begin());
    if (entries_.size() > capacity_) {
      index_.erase(entries_.back().key);
      entries_.pop_back();
    }
    return value;
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<Value> value;
  };

  const size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> entries_;
  std::unordered_map<std::string_view, typename std::list<Entry>::iterator> index_;
};

/// Appends the bytes of each value to a cache key.
template <class... Values>
  requires(std::has_unique_object_representations_v<Values> && ...)
void append_to_key(std::string& key, const Values&... values) {
  (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

}  // namespace strida
