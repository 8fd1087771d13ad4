import java.util.Random;

/** A tokenizer whose states are enum constants with bodies: the receiver of each call is the result of the last. */
public class StateMachine implements Harness.Benchmark {
    static final class Tally {
        long words, numbers, quoted, comments;
    }

    enum State {
        SPACE {
            @Override State next(char c, Tally tally) {
                return c == '"' ? QUOTE : c == '#' ? COMMENT : c >= 'a' ? WORD : c >= '0' ? NUMBER : SPACE;
            }
        },
        WORD {
            @Override State next(char c, Tally tally) {
                if (c >= 'a') return WORD;
                tally.words++;
                return SPACE;
            }
        },
        NUMBER {
            @Override State next(char c, Tally tally) {
                if (c < '0') return SPACE;
                tally.numbers += c - '0';
                return NUMBER;
            }
        },
        QUOTE {
            @Override State next(char c, Tally tally) {
                tally.quoted++;
                return c == '"' ? SPACE : QUOTE;
            }
        },
        COMMENT {
            @Override State next(char c, Tally tally) {
                tally.comments++;
                return c == '\n' ? SPACE : COMMENT;
            }
        };

        abstract State next(char c, Tally tally);
    }

    private final String text;

    public StateMachine() {
        String[] pieces = {"let ", "counter ", "40960 ", "17 ", "\"a short text\" ", "# what follows is a note\n", "    "};
        Random random = new Random(3);
        StringBuilder builder = new StringBuilder();
        while (builder.length() < 400_000) builder.append(pieces[random.nextInt(pieces.length)]);
        text = builder.toString();
    }

    @Override public long run() {
        Tally tally = new Tally();
        for (int round = 0; round < 15; round++) {
            State state = State.SPACE;
            for (int i = 0; i < text.length(); i++) state = state.next(text.charAt(i), tally);
        }
        return ((tally.words * 31 + tally.numbers) * 31 + tally.quoted) * 31 + tally.comments;
    }
}
