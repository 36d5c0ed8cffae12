#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace galvo {

/// Rows of numbers, written once and then read in order. Past a megabyte they go to a temporary
/// file that has no name, so nothing is left behind however the program ends.
class Spool {
 public:
  explicit Spool(std::size_t width) : width_(width) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  /// @throws OutputError if the disk is full.
  void append(std::span<const double> row);
  [[nodiscard]] std::size_t rows() const { return rows_; }

  class Reader {
   public:
    explicit Reader(const Spool& spool) : spool_(&spool) {}
    /// The next row, valid until the next call. There must be one.
    std::span<const double> next();

   private:
    const Spool* spool_;
    std::vector<double> block_;
    std::span<const double> unread_;
    std::size_t loaded_ = 0;
  };

 private:
  void spill();

  std::size_t width_;
  std::size_t rows_ = 0;
  std::vector<double> recent_;
  std::size_t spilled_ = 0;  // numbers in the file
  int file_ = -1;
};

}  // namespace galvo
