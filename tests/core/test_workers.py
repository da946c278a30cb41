"""Ctrl-C reaches every process of a job, and only the first is to answer it."""


def test_workers_ignore_ctrl_c_from_their_start_and_their_parent_does_not(python):
    script = """
        import os, signal, shiwake

        class Reporter:
            characters_per_second = 4

            def tokenize(self, text):
                in_worker = os.getpid() != parent
                assert (signal.getsignal(signal.SIGINT) == signal.SIG_IGN) == in_worker
                return ["worker" if in_worker else "parent"]

        parent = os.getpid()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = shiwake.TextClassifier("classic", tokenizer=Reporter(), normalizers=[], n_jobs=2)
        model.fit(["wine", "tea"] * 10, [0, 1] * 10)
        print(model.familiarity(["wine"]), model.familiarity(["wine"] * 20).min())
        assert signal.getsignal(signal.SIGINT) == signal.default_int_handler
    """
    assert python(script) == "[0.] 1.0"
