# /// script
# dependencies = ["imageio", "mujoco", "pytest>=6"]
#
# [tool.repro]
# title = "MujocoEnv shrinks the offscreen framebuffer that the model's XML asks for"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/5eb696ba0e6c45ff7ba52ef921a6c722ca6955c3"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "5eb696ba0e6c45ff7ba52ef921a6c722ca6955c3"
# tests = ["tests/envs/mujoco/test_mujoco_custom_env.py::test_offscreen_framebuffer_not_shrunk"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_mujoco_custom_env.py:169"
# ///
