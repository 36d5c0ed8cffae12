#include "fmu/archive.hpp"

#include <cstring>

#include "galvo/diagnostic.hpp"

namespace galvo {
namespace {

[[noreturn]] void refuse_damage() {
  throw InputError("the data are damaged, or are not of this FMU",
                   "use them as they were written, with the FMU that wrote them");
}

void append(std::string& bytes, std::uint64_t word) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

std::uint64_t take_last_word(std::string_view& bytes) {
  std::uint64_t word = 0;
  if (bytes.size() < sizeof word) refuse_damage();
  std::memcpy(&word, bytes.data() + bytes.size() - sizeof word, sizeof word);
  bytes.remove_suffix(sizeof word);
  return word;
}

}  // namespace

std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
  return hash;
}

std::string to_bytes(const Record& record) {
  std::string bytes = record.structure;
  bytes.append(reinterpret_cast<const char*>(record.numbers.data()),
               record.numbers.size() * sizeof(DoubleDouble));
  append(bytes, record.structure.size());
  append(bytes, checksum(bytes));
  return bytes;
}

Record from_bytes(std::string_view bytes) {
  if (const std::uint64_t sum = take_last_word(bytes); sum != checksum(bytes)) refuse_damage();
  const std::uint64_t length = take_last_word(bytes);
  if (length > bytes.size()) refuse_damage();
  Record record{std::string(bytes.substr(0, length)),
                std::vector<DoubleDouble>((bytes.size() - length) / sizeof(DoubleDouble))};
  bytes.copy(reinterpret_cast<char*>(record.numbers.data()),
             record.numbers.size() * sizeof(DoubleDouble), length);
  return record;
}

void Archive::bytes(void* data, std::size_t size) {
  if (!reads()) {
    target_->structure.append(static_cast<const char*>(data), size);
    return;
  }
  if (size > source_.structure.size() - next_byte_) refuse_damage();
  next_byte_ += source_.structure.copy(static_cast<char*>(data), size, next_byte_);
}

std::size_t Archive::count(std::size_t present) {
  raw(present);
  if (reads() && present > source_.structure.size() + source_.numbers.size()) refuse_damage();
  return present;
}

void Archive::visit(DoubleDouble& number) {
  if (!reads()) return target_->numbers.push_back(number);
  if (next_number_ == source_.numbers.size()) refuse_damage();
  number = source_.numbers[next_number_++];
}

void Archive::visit(double& number) {
  DoubleDouble wide = number;
  visit(wide);
  if (reads()) number = static_cast<double>(wide);
}

void Archive::visit(std::string& text) {
  text.resize(count(text.size()));
  bytes(text.data(), text.size());
}

}  // namespace galvo
