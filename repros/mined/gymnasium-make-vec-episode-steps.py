# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "make_vec passes max_episode_steps to the environment's constructor"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/ea537a63dae75ec0ca7ec8f11b656409ceefb846"
# subject = "gymnasium"
# reported = "1.0.0a1"
# affected = ["<=1.0.0a1"]
# unknown = ["<1.0.0a1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "ea537a63dae75ec0ca7ec8f11b656409ceefb846"
# tests = ["tests/envs/registration/test_make_vec.py::test_make_vec_with_spec[CartPole-v1-kwargs7]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "CartPoleEnv\\.__init__\\(\\) got an unexpected keyword argument 'max_episode_steps' was raised from the"
# frame = "registration.py"
# ///
