#pragma once

#include <stdexcept>

namespace reckon {

/// The base of everything that Reckon throws. `what()` is one message for the user: the place, the value, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument, an option or a piece of input is wrong.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A file, checkpoint or name does not exist.
class NotFound : public Error {
 public:
  using Error::Error;
};

/// The call is fine, but not in this state: a variable has no value yet, or a checkpoint is of another model.
class FailedPrecondition : public Error {
 public:
  using Error::Error;
};

/// The input has ended. An Estimator stops at its input's end, and passes on one that the user's own code throws.
class OutOfRange : public Error {
 public:
  using Error::Error;
};

/// The work needs more memory than there is.
class ResourceExhausted : public Error {
 public:
  using Error::Error;
};

/// TensorFlow has this, and Reckon does not.
class Unimplemented : public Error {
 public:
  using Error::Error;
};

/// The system refused to read or write.
class IoError : public Error {
 public:
  using Error::Error;
};

/// A stored file is cut short or damaged.
class DataLoss : public Error {
 public:
  using Error::Error;
};

/// Another task of the cluster did not come, or did not come back. Starting the job again may help.
class PeerLost : public Error {
 public:
  using Error::Error;
};

/// Training diverged: the loss or a weight is NaN or infinite.
class NanLossDuringTraining : public Error {
 public:
  using Error::Error;
};

}  // namespace reckon
