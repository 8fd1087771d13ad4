/**
 * Synchronized methods that are inlined into one on the same object fail guesses, throw and wait, and leave it locked
 * as often as they should. Strings of each short length are compared with one that differs at each place.
 */
public class NestedLocksAndShortStrings {
    static class Account {
        int balance;

        synchronized int outer(int mode) throws InterruptedException { return middle(mode) + held(); }

        synchronized int middle(int mode) throws InterruptedException {
            try {
                return inner(mode) + held();
            } catch (ArithmeticException e) {
                return -held();
            }
        }

        synchronized int inner(int mode) throws InterruptedException {
            if (mode == 1) return 77;
            if (mode == 2) wait(1);
            if (mode == 3) throw new IllegalStateException();
            return ++balance / (mode - 4);
        }

        int held() { return Thread.holdsLock(this) ? 1000 : 0; }
    }

    static int call(Account shared, int mode) throws InterruptedException {
        try {
            return shared.outer(mode) + new Account().outer(mode);
        } catch (IllegalStateException e) {
            return 5;
        }
    }

    static long compareAll(char letter) {
        long answers = 0;
        for (int length = 0; length <= 26; length++) {
            char[] chars = new char[length];
            for (int i = 0; i < length; i++) chars[i] = (char) (letter + i);
            String text = new String(chars);
            for (int place = 0; place <= length; place++) {
                char[] other = chars.clone();
                if (place < length) other[place] ^= 1;
                answers = answers * 3 + (text.equals(new String(other)) ? 1 : 2);
            }
        }
        return answers;
    }

    public static void main(String[] args) throws InterruptedException {
        Account account = new Account();
        for (int mode = 1; mode <= 4; mode++) {
            long sum = 0;
            for (int i = 0; i < 20_000; i++) sum += call(account, 0);
            for (int i = 0; i < (mode == 2 ? 2 : 3000); i++) sum += call(account, mode) + account.held();
            System.out.println(sum);
        }
        long answers = 0;
        for (int i = 0; i < 150; i++) answers = answers * 31 + compareAll(i % 2 == 0 ? 'a' : '\u0430');
        System.out.println(answers);
    }
}
