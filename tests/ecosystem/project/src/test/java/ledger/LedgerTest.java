package ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerTest {
    final Ledger ledger = new Ledger();

    @Test
    void isForkedOnTheChosenVm() {
        assertEquals(System.getenv("VM_NAME"), System.getProperty("java.vm.name"));
    }

    @ParameterizedTest
    @CsvSource({"1, '{a=-1, b=1}'", "2.50, '{a=-2.50, b=2.50}'"})
    void movesMoney(String amount, String balances) {
        ledger.transfer("a", "b", amount);
        assertEquals(balances, ledger.balances().toString());
    }

    @Test
    void refusesDebts() {
        assertThrows(IllegalArgumentException.class, () -> ledger.transfer("a", "b", "-1"));
    }

    @Test
    @Timeout(60)
    void losesNothingBetweenThreads() {
        IntStream.rangeClosed(1, 2_000).parallel().forEach(i -> ledger.transfer("a" + i % 7, "bank", "" + i));
        assertEquals(2_001_000, ledger.balances().get("bank").intValue());
    }
}
