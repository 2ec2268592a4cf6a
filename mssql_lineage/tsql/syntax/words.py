"""The words that tokens have: the reserved ones, and those that stand for a kind of token."""

#: Stands for text of dynamic SQL that is known only at run time.
HOLE = "\ue000"
#: The last part of `t.*`.
STAR = "\ue001"
#: The brackets of a SQLCMD variable that has no value, so that `$(x)` stays one word.
HIDDEN_BRACKETS = "\ue002\ue003"
#: The word of any string, of any number, and of a name that is quoted or has dots.
STRING, NUMBER, NAME = "'", "0", "."

STARTERS = frozenset(
    """ALTER BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE COMMIT CONTINUE CREATE DBCC DEALLOCATE DECLARE DELETE
    DENY DROP ELSE END EXEC EXECUTE FETCH GOTO GRANT IF INSERT KILL MERGE OPEN PRINT RAISERROR READTEXT
    RECONFIGURE RESTORE RETURN REVERT REVOKE ROLLBACK SAVE SELECT SET SETUSER SHUTDOWN TRUNCATE UPDATE
    UPDATETEXT USE WAITFOR WHILE WITH WRITETEXT""".split()
)
RESERVED = STARTERS | frozenset(
    """ALL AND ANY AS ASC BETWEEN BY CASE COLLATE CROSS DEFAULT DESC DISTINCT ESCAPE EXCEPT EXISTS FOR FROM
    FULL GROUP HAVING IN INNER INTERSECT INTO IS JOIN LEFT LIKE NOT NULL ON OPTION OR ORDER OUTER OVER PIVOT
    RIGHT SOME TABLE THEN TO TOP UNION UNPIVOT VALUES WHEN WHERE""".split()
)

Parts = tuple[str, ...]


class Unreadable(Exception):
    """Why a statement or batch cannot be read. It becomes a problem, and the rest goes on."""
