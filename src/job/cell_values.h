// From cleaned text to values, as ops. Each takes a vector of strings in which what is missing is "", and the field's
// name for its errors. A signature has no file whose other cells could show how to read 1.234 or 01/02/2024, so these
// take one spelling of numbers and of dates.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "reckon/graph/tensor.h"

namespace reckon::job {

/// Whether each is one of these words, in any case.
Tensor is_any_of(const Tensor& text, std::span<const std::string_view> words);

/// Of a floating `dtype`, or else int64. What is missing is 0.
Tensor read_numbers(const Tensor& text, DType dtype, const std::string& field);

/// 1 or 0, as int64.
Tensor read_booleans(const Tensor& text, const std::string& field);

/// The seconds since 1970, as float64.
Tensor read_dates(const Tensor& text, const std::string& field);
/// What format_date gives for those.
Tensor write_dates(const Tensor& seconds);

/// What a Tokenizer gives.
RaggedTensor read_words(const Tensor& text);

}  // namespace reckon::job
